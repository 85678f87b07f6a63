// `why`: who asks for a library, every place that is tried, and the copies that are not reached.
#include "base/path.h"
#include "report/rows.h"
#include "report/text.h"

static const char *outcome_of(struct arena *arena, const struct library *library)
{
    if (library->status == LOAD_UNUSABLE)
        return text_format(arena, "the search ends at `%s`, which %s", library->opened_as,
                           library->problem);
    if (!library->path)
        return library->is_systems   ? "it comes with the system"
               : library->is_pending ? "pip would install it with the wheel"
               : library->status == LOAD_ASSUMED && library->system == SYSTEM_MACOS
                   ? "it stands for the CUDA driver's framework"
               : library->status == LOAD_ASSUMED ? "it is assumed, by --driver"
               : library->status == LOAD_UNKNOWN ? "these files do not show it"
                                                 : "it is not found";
    return text_format(arena, "`%s` loads%s%s, found %s", library->path,
                       version_known(library->version) ? "; it is " : "", library->version.text,
                       library_route(arena, library));
}

static void print_attempts(struct terminal *terminal, const struct library *library)
{
    enum { PATH_COLUMN = 21 };
    if (library->attempts.count)
        print_at(terminal, 2, PLAIN, "tried, in order:");
    VEC_EACH (attempt, library->attempts) {
        const char *result = attempt_result(library, attempt);
        bool is_folder_enough =
            text_equal(path_name(attempt->path),
                       library->system == SYSTEM_MACOS ? path_name(library->name) : library->name);
        terminal_tab(terminal, 4);
        terminal_put(terminal, DIM, route_words(library->system, attempt->step).as_step);
        terminal_tab(terminal, PATH_COLUMN);
        terminal_put_wrapped(
            terminal,
            text_equal(result, "taken") ? GREEN
            : attempt->passed_over      ? YELLOW
                                        : PLAIN,
            text_format(terminal->arena, "%s: %s",
                        short_folder(terminal, is_folder_enough
                                                   ? path_parent(terminal->arena, attempt->path)
                                                   : attempt->path),
                        result),
            PATH_COLUMN);
    }
}

static void print_trace(struct terminal *terminal, const struct traced *trace)
{
    static const char *const times[] = {[LOAD_AT_START] = "at the start",
                                        [LOAD_AT_USE] = "at first use",
                                        [LOAD_OPTIONAL] = "and can do without it"};
    struct arena *arena = terminal->arena;
    const struct library *library = trace->library;
    print_at(terminal, 0, BOLD, text_format(arena, "%s, in %s", library->name, trace->process->id));
    if (library->needed_by)
        print_at(terminal, 2, PLAIN,
                 text_format(arena, "`%s` %s it %s", short_folder(terminal, library->needed_by),
                             library->by_dlopen ? "opens" : "needs", times[library->when]));
    print_attempts(terminal, library);
    if (library->skips_path && !library->is_systems)
        print_at(terminal, 2, DIM, "this search leaves out PATH and the working folder");
    print_at(terminal, 2, BOLD, outcome_of(arena, library));
    if (library->copies.count)
        print_at(terminal, 2, PLAIN, "never reached:");
    VEC_EACH (copy, library->copies) {
        const char *version = copy->identity.version.text;
        print_at(terminal, 4, PLAIN,
                 text_format(arena, *version ? "`%s` (%s): %s" : "`%s`%s: %s", copy->path, version,
                             copy->reason));
    }
}

void text_print_traces(struct terminal *terminal, traced_list traces, const char *name)
{
    if (!traces.count)
        print_at(terminal, 0, PLAIN,
                 text_format(terminal->arena,
                             "nothing in this target asks for `%s`, so no copy of it is used; "
                             "`cudawhy list` shows what is installed",
                             name));
    VEC_EACH (trace, traces) {
        if (trace != traces.items && !(trace->is_aside && trace[-1].is_aside))
            terminal_end_line(terminal);
        if (trace->is_aside)
            print_at(terminal, 0, PLAIN,
                     text_format(terminal->arena, "%s: %s", trace->library->stem,
                                 outcome_of(terminal->arena, trace->library)));
        else
            print_trace(terminal, trace);
    }
}

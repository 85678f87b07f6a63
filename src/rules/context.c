#include "rules/context.h"

#include "base/path.h"

struct finding *add_finding(struct rule_context *context, struct finding_key key,
                            enum severity severity, const char *format, ...)
{
    struct finding *finding = ARENA_NEW(context->arena, struct finding);
    // A version holds its text within itself, so a key may point into the caller's variables.
    key = finding_key_copy(context->arena, key);
    va_list arguments;
    va_start(arguments, format);
    *finding = (struct finding){key, context->process->id, .severity = severity,
                                .message = text_vformat(context->arena, format, arguments)};
    va_end(arguments);
    VEC_PUSH(context->arena, finding->affects, finding->process);
    VEC_PUSH(context->arena, context->findings, finding);
    return finding;
}

void add_evidence(struct rule_context *context, struct finding *finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = text_vformat(context->arena, format, arguments);
    va_end(arguments);
    text_list_add_once(context->arena, &finding->evidence, text);
    text_list_add_once(context->arena, &finding->reasons, text);
}

void add_detail(struct rule_context *context, struct finding *finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_list_add_once(context->arena, &finding->evidence,
                       text_vformat(context->arena, format, arguments));
    va_end(arguments);
}

void add_fix(struct rule_context *context, struct finding *finding, struct fix fix)
{
    VEC_EACH (earlier, finding->fixes) {
        if (text_equal(earlier->summary, fix.summary) && earlier->for_cause == fix.for_cause)
            return;
    }
    if (fix.summary)
        VEC_PUSH(context->arena, finding->fixes, fix);
}

void add_subject(struct rule_context *context, struct finding *finding, const char *subject)
{
    VEC_PUSH(context->arena, finding->subjects, subject);
    if (subject)
        map_put(context->arena, &finding->subject_index, subject, finding);
}

void add_doubt(struct rule_context *context, const char *what, const char *reason)
{
    // Of a log nearly everything is in doubt, and that goes without saying.
    if (!context->process->is_logged)
        doubt_add(context->arena, &context->doubts, what, reason);
}

void add_vital_doubt(struct rule_context *context, const char *what, const char *reason)
{
    context->is_undecided = true;
    if (!context->process->is_logged)
        doubt_add_vital(context->arena, &context->doubts, what, reason);
}

bool has_fault(const struct rule_context *context, const char *code)
{
    VEC_EACH (finding, context->findings) {
        if ((*finding)->severity != SEVERITY_NOTE && text_equal((*finding)->key.code, code))
            return true;
    }
    return false;
}

bool has_fault_about(const struct rule_context *context, const char *subject)
{
    VEC_EACH (finding, context->findings) {
        if ((*finding)->severity != SEVERITY_NOTE && finding_is_about(*finding, subject))
            return true;
    }
    return false;
}

const char *process_variable(const struct rule_context *context, const char *name)
{
    return environment_get(context->process->environment, name);
}

const char *build_name(struct arena *arena, const struct build *build)
{
    return build->release ? text_format(arena, "%s %s", build->title, build->release)
                          : build->title;
}

const char *subject_name(const struct rule_context *context, const struct build *build)
{
    const struct process *process = context->process;
    if (build)
        return build_name(context->arena, build);
    return process->is_machine
               ? "a program built with this machine's toolkit"
               : file_title(context->arena, process->program ? path_name(process->program) : NULL);
}

const char *file_title(struct arena *arena, const char *path)
{
    return path ? text_format(arena, "`%s`", path) : "the program";
}

const char *library_title(struct arena *arena, const struct library *library)
{
    if (!library->identity.component || !version_known(library->version))
        return text_format(arena, "`%s`", path_name(library->name));
    return text_format(arena, "%s %s", library->identity.component->title, library->version.text);
}

struct route_words route_words(enum system system, enum found_by route)
{
    static const struct route_words words[] = {
        [FOUND_NOWHERE] = {"nowhere", "", ""},
        [FOUND_BY_PATH] = {"by its path", "by its full path", "its path"},
        [FOUND_BY_PRELOAD] = {"as a preload", "preloaded", "preload"},
        [FOUND_BY_RPATH] = {"through the built-in path (RPATH)", "through RPATH", "RPATH"},
        [FOUND_BY_ENV] = {"through LD_LIBRARY_PATH", "through LD_LIBRARY_PATH", "LD_LIBRARY_PATH"},
        [FOUND_BY_RUNPATH] = {"through the built-in path (RUNPATH)", "through RUNPATH", "RUNPATH"},
        [FOUND_BY_CACHE] = {"through the system's list (ld.so.cache)", "through ld.so.cache",
                            "ld.so.cache"},
        [FOUND_BY_DEFAULT] = {"in a default folder", "default folder", "default folder"},
        [FOUND_BY_APP_DIR] = {"in the application's folder", "application's folder",
                              "its own folder"},
        [FOUND_BY_OBSERVATION] = {"in the real process", "observed", "observed"},
        [FOUND_BY_DLL_DIR] = {"in a folder that the program adds", "added folder", "added folder"},
        [FOUND_BY_CWD] = {"in the working folder", "working folder", "working folder"},
    };
    static const struct {
        enum system system;
        enum found_by route;
        struct route_words words;
    } others[] = {
        {SYSTEM_WINDOWS, FOUND_BY_ENV, {"through PATH", "through PATH", "PATH"}},
        {SYSTEM_WINDOWS,
         FOUND_BY_DEFAULT,
         {"in a folder of Windows", "system folder", "system folder"}},
        {SYSTEM_WINDOWS,
         FOUND_BY_APP_DIR,
         {"beside the program", "beside the program", "program's folder"}},
        {SYSTEM_MACOS,
         FOUND_BY_ENV,
         {"through a variable, such as DYLD_LIBRARY_PATH", "through a variable", "variable"}},
    };
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        if (others[i].system == system && others[i].route == route)
            return others[i].words;
    }
    return words[route];
}

// What a launcher is assumed to supply may lie anywhere in the application's folder.
struct route_words library_route_words(const struct library *library)
{
    bool is_supplied = library->status == LOAD_ASSUMED && library->found_by == FOUND_BY_APP_DIR;
    return route_words(is_supplied ? SYSTEM_LINUX : library->system, library->found_by);
}

const char *library_route(struct arena *arena, const struct library *library)
{
    const char *route = library_route_words(library).in_sentence;
    return library->path_owner
               ? text_format(arena, "%s of `%s`", route, path_name(library->path_owner))
               : route;
}

void add_library_evidence(struct rule_context *context, struct finding *finding,
                          const struct library *library)
{
    add_subject(context, finding, library->name);
    if (!library->path)
        return;
    const char *route = library_route(context->arena, library);
    if (context->process->is_logged)
        add_evidence(context, finding, "the copy that was loaded is `%s`", library->path);
    else if (version_known(library->version))
        add_evidence(context, finding, "`%s` is %s, found %s", library->path, library->version.text,
                     route);
    else
        add_evidence(context, finding, "`%s` is found %s", library->path, route);
}

void add_library_detail(struct rule_context *context, struct finding *finding,
                        const struct library *library)
{
    size_t reasons = finding->reasons.count;
    add_library_evidence(context, finding, library);
    finding->reasons.count = reasons;
}

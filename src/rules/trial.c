#include "rules/trial.h"

#include "base/path.h"

struct finding *trial_report(struct trial *trial, const char *code, enum severity severity,
                             const char *format, ...)
{
    struct finding *finding = ARENA_NEW(trial->arena, struct finding);
    va_list arguments;
    va_start(arguments, format);
    *finding = (struct finding){.process = trial->process->id,
                                .code = code,
                                .severity = severity,
                                .message = text_vformat(trial->arena, format, arguments)};
    va_end(arguments);
    VEC_PUSH(trial->arena, trial->findings, finding);
    return finding;
}

void trial_note(struct trial *trial, struct finding *finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_list_add_once(trial->arena, &finding->evidence,
                       text_vformat(trial->arena, format, arguments));
    va_end(arguments);
}

void trial_advise(struct trial *trial, struct finding *finding, struct fix fix)
{
    VEC_EACH (earlier, finding->fixes) {
        if (text_equal(earlier->summary, fix.summary))
            return;
    }
    if (fix.summary)
        VEC_PUSH(trial->arena, finding->fixes, fix);
}

void trial_blame(struct trial *trial, struct finding *finding, const char *subject)
{
    VEC_PUSH(trial->arena, finding->subjects, subject);
    if (subject)
        map_put(trial->arena, &finding->blamed, subject, finding);
}

bool finding_blames(const struct finding *finding, const char *subject)
{
    return subject && map_get(&finding->blamed, subject);
}

void trial_doubt(struct trial *trial, const char *what, const char *reason)
{
    // Of a log nearly everything is in doubt, and that goes without saying.
    if (!trial->process->is_logged)
        doubt_add(trial->arena, &trial->doubts, what, reason);
}

bool trial_has_reported(const struct trial *trial, const char *code)
{
    VEC_EACH (finding, trial->findings) {
        if ((*finding)->severity != SEVERITY_NOTE && text_equal((*finding)->code, code))
            return true;
    }
    return false;
}

bool trial_has_blamed(const struct trial *trial, const char *subject)
{
    VEC_EACH (finding, trial->findings) {
        if ((*finding)->severity != SEVERITY_NOTE && finding_blames(*finding, subject))
            return true;
    }
    return false;
}

const char *trial_variable(const struct trial *trial, const char *name)
{
    return environment_get(trial->process->environment, name);
}

const char *build_name(struct arena *arena, const struct build *build)
{
    return build->release ? text_format(arena, "%s %s", build->title, build->release)
                          : build->title;
}

const char *trial_subject(const struct trial *trial, const struct build *build)
{
    const struct process *process = trial->process;
    if (build)
        return build_name(trial->arena, build);
    return process->is_machine
               ? "a program built with this machine's toolkit"
               : file_title(trial->arena, process->program ? path_name(process->program) : NULL);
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
        [FOUND_BY_PATH] = {"by its path", "by path", "its path"},
        [FOUND_BY_PRELOAD] = {"as a preload", "preloaded", "preload"},
        [FOUND_BY_RPATH] = {"through the RPATH", "through RPATH", "RPATH"},
        [FOUND_BY_ENV] = {"through LD_LIBRARY_PATH", "through LD_LIBRARY_PATH", "LD_LIBRARY_PATH"},
        [FOUND_BY_RUNPATH] = {"through the RUNPATH", "through RUNPATH", "RUNPATH"},
        [FOUND_BY_CACHE] = {"through ld.so.cache", "through ld.so.cache", "ld.so.cache"},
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

void trial_note_library(struct trial *trial, struct finding *finding, const struct library *library)
{
    trial_blame(trial, finding, library->name);
    if (!library->path)
        return;
    const char *route = library_route(trial->arena, library);
    if (trial->process->is_logged)
        trial_note(trial, finding, "the copy that was loaded is `%s`", library->path);
    else if (version_known(library->version))
        trial_note(trial, finding, "`%s` is %s, found %s", library->path, library->version.text,
                   route);
    else
        trial_note(trial, finding, "`%s` is found %s", library->path, route);
}

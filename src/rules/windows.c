// What is particular to Windows' DLLs: its error numbers, and the libraries that are not CUDA's.
#include "base/path.h"
#include "knowledge/libraries.h"
#include "rules/rules.h"

bool is_of_visual_cpp(const struct library *library)
{
    const struct windows_dlls_row *row =
        library->system == SYSTEM_WINDOWS ? windows_dll_find(path_name(library->name)) : NULL;
    return row && text_equal(row->kind, "visual-c++");
}

struct fix advise_for_dll(const struct rule_context *context, const struct library *library)
{
    if (is_of_visual_cpp(library))
        return CURE(context, "visual-cpp");
    if (text_equal_any_case(library->name, "zlibwapi.dll"))
        return CURE(context, "zlibwapi");
    if (text_matches_glob(library->name, "python[23]?*.dll"))
        return CURE(context, "install-with-own-pip");
    return (struct fix){0};
}

void note_windows_error(struct rule_context *context, struct finding *finding,
                        const struct library *library)
{
    if (library->system != SYSTEM_WINDOWS || !library->needed_by)
        return;
    bool is_at_start = library->when == LOAD_AT_START && !library->build;
    bool is_bad =
        library->status == LOAD_UNUSABLE || text_equal(finding->key.code, "wrong-platform");
    if (is_at_start)
        add_evidence(context, finding, "the program does not start, and has the status %s",
                     is_bad ? "0xc000007b or the like" : "0xc0000135");
    else if (library->asked_for)
        add_evidence(context, finding,
                     "Windows reports this as error %d, and names only `%s`, which is there",
                     is_bad ? 193 : 126, path_name(library->asked_for));
    if (library->skips_path && library->build && !is_bad)
        add_evidence(context, finding, "from 3.8 on, Python does not search PATH for it");
}

void soften_ambiguous(struct rule_context *context)
{
    VEC_EACH (library, context->process->libraries) {
        const char *script = library->system == SYSTEM_WINDOWS && library->build &&
                                     library->status == LOAD_MISSING && library->copies.count
                                 ? library->build->adds_folders
                                 : NULL;
        VEC_EACH (finding, context->findings) {
            if (!(library->rival || script) || (*finding)->severity != SEVERITY_ERROR ||
                !finding_is_about(*finding, library->name))
                continue;
            (*finding)->severity = SEVERITY_WARNING;
            add_evidence(context, *finding,
                         script ? "`%s` adds folders for DLLs, and may well add one that has it"
                                : "Windows may take `%s` in its place",
                         script ? script : library->rival);
        }
    }
}

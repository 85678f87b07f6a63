// Libraries that are not found, or are found and cannot be loaded.
#include "base/path.h"
#include "knowledge/libraries.h"
#include "rules/advice.h"
#include "rules/rules.h"

enum { MAX_LISTED = 6 };

typedef VEC(const struct library *) library_list;

static const char *foreign_candidate(const struct library *library)
{
    VEC_EACH (attempt, library->attempts) {
        if (attempt->is_foreign)
            return attempt->path;
    }
    return NULL;
}

// cuDNN's last resort is a name without a version, which says little to a reader.
static const char *usual_name(const struct rule_context *context, const struct library *library)
{
    const struct library *front =
        library->identity.cudnn_part ? process_library(context->process, "cudnn") : NULL;
    if (front && text_ends_with(library->name, ".so"))
        return RULE_TEXT(context, "%s.%d", library->name, front->identity.version.part[0]);
    return library->system == SYSTEM_MACOS && text_starts_with(library->name, "@rpath/")
               ? path_name(library->name)
               : library->name;
}

static bool is_another_release(const struct library *library, const struct copy *copy)
{
    return !copy->has_requested_name && copy->soname && !library->identity.cudnn_part &&
           !copy->is_foreign && !text_equal(copy->soname, path_name(library->name));
}

static bool was_passed_over(const struct library *library, const struct copy *copy)
{
    VEC_EACH (attempt, library->attempts) {
        if (attempt->passed_over && text_equal(attempt->path, copy->path))
            return true;
    }
    return false;
}

// On Windows a whole cuDNN still misses its parts where its own folder is not searched.
static bool lies_beside(const struct rule_context *context, const struct library *part,
                        const struct library *front)
{
    if (part->system != SYSTEM_WINDOWS || !front || !front->path)
        return false;
    VEC_EACH (copy, part->copies) {
        if (copy->has_requested_name && text_equal(path_parent(context->arena, copy->path),
                                                   path_parent(context->arena, front->path)))
            return true;
    }
    return false;
}

static void note_candidates(struct rule_context *context, struct finding *finding,
                            const struct library *library)
{
    VEC_EACH (attempt, library->attempts) {
        if (attempt->passed_over)
            add_evidence(context, finding, "`%s` %s", attempt->path, attempt->passed_over);
    }
    VEC_EACH (copy, library->copies) {
        if (finding->evidence.count < MAX_LISTED && !is_another_release(library, copy) &&
            !was_passed_over(library, copy))
            add_evidence(context, finding, "`%s` is there, but %s", copy->path, copy->reason);
        // A part from another folder would be of another release.
        if (!finding->fixes.count &&
            (!library->identity.cudnn_part ||
             cudnn_front_is_alone(process_library(context->process, "cudnn"))))
            add_fix(context, finding, advise_copy(context, library, copy));
    }
}

static void note_other_releases(struct rule_context *context, struct finding *finding,
                                library_list libraries)
{
    text_list sonames = {0};
    VEC_EACH (library, libraries) {
        VEC_EACH (copy, (*library)->copies) {
            if (is_another_release(*library, copy) && sonames.count < MAX_LISTED)
                text_list_add_once(context->arena, &sonames,
                                   RULE_TEXT(context, "`%s`", copy->soname));
        }
    }
    if (sonames.count)
        add_evidence(context, finding,
                     context->host->kind == HOST_WINDOWS
                         ? "the disk has %s; another release cannot stand in, even if it is renamed"
                         : "the disk has %s; another release cannot stand in, even through a link",
                     text_join(context->arena, sonames, ", "));
}

static void note_consequence(struct rule_context *context, struct finding *finding,
                             const struct library *library)
{
    const struct build *build = library->build;
    if (context->process->is_logged && !library->needed_by)
        return;
    if (library->identity.cudnn_part && library->by_dlopen)
        add_evidence(context, finding,
                     "`%s` opens its parts by name at first use, and aborts or fails without them",
                     library->needed_by);
    else if (build && build->falls_back_to_cpu && library->by_dlopen &&
             library->when == LOAD_AT_USE)
        add_evidence(context, finding,
                     "%s opens these by name, and runs on the CPU if one is missing",
                     build_name(context->arena, build));
    else if (build && build->falls_back_to_cpu && library->when == LOAD_AT_USE)
        add_evidence(context, finding, "`%s` needs `%s`; without it %s runs on the CPU",
                     library->needed_by, library->name, build->title);
    else if (library->is_interpreter)
        add_evidence(context, finding,
                     "it is the loader that `%s` names, so the program cannot start",
                     library->needed_by);
    else
        add_evidence(context, finding, "`%s` %s `%s`", library->needed_by,
                     library->by_dlopen ? "opens" : "needs", usual_name(context, library));
}

static void advise_installing(struct rule_context *context, struct finding *finding,
                              const struct library *library, bool among_others)
{
    const struct library *front = process_library(context->process, "cudnn");
    const struct build *build = library->build;
    struct fix for_dll = advise_for_dll(context, library);
    // The rule on packages advises reinstalling the wheel that has lost the file.
    if (owner_is_wheel(&library->owner) && !library->identity.component)
        return;
    if (for_dll.summary)
        add_fix(context, finding, for_dll);
    else if (library->identity.cudnn_part && lies_beside(context, library, front))
        add_evidence(context, finding,
                     "Windows does not look for a part beside the DLL that opens it");
    else if (library->is_interpreter || text_equal(library->name, "libc.so.6"))
        add_fix(context, finding, CURE(context, "needs-glibc"));
    else if (library->identity.cudnn_part && library_is_loaded(front) &&
             !cudnn_front_is_alone(front))
        add_fix(context, finding,
                fix_wanting(CURE(context, "reinstall-whole", "library",
                                 library_title(context->arena, front), "folder",
                                 path_parent(context->arena, front->path)),
                            (struct wanted_package){WANTED_REINSTALL, .library = front}));
    else if (build && text_equal(build->module, "tensorflow") && build->finds_wheels &&
             library->identity.component && !build->owner.prefix)
        add_fix(context, finding, advise_another_build(build, CURE(context, "tensorflow-extra")));
    else if (among_others && library->identity.component)
        add_fix(context, finding,
                fix_wanting(
                    CURE(context, "install-library", "library",
                         build && build->cuda.count
                             ? RULE_TEXT(context, "these libraries for CUDA %s", build->cuda.text)
                             : "these libraries",
                         "offer", how_to_offer(context, library, "their folder")),
                    (struct wanted_package){WANTED_LIBRARY, .library = library}));
    else
        add_fix(context, finding,
                advise_package(context, library,
                               library->identity.component ? library_name_version(library->name)
                                                           : (struct version){0}));
}

// A release that no recipe was compared with may no longer ask for it, or may find the wheel.
static bool miss_is_presumed(const struct library *library)
{
    if (!library->build || !library->build->is_newer_than_known || !library->identity.component ||
        library->identity.cudnn_part)
        return false;
    VEC_EACH (copy, library->copies) {
        if (copy->has_requested_name && text_contains(copy->path, "-packages/nvidia/"))
            return true;
    }
    return library->by_dlopen;
}

static const char *absent_message(struct rule_context *context, const struct library *first,
                                  text_list names)
{
    enum { MAX_NAMED = 3 };
    text_list named = {names.items, names.count > MAX_NAMED ? MAX_NAMED - 1 : names.count, 0};
    const char *list =
        text_join(context->arena, named, named.count == 2 && names.count == 2 ? " and " : ", ");
    if (named.count < names.count)
        list = RULE_TEXT(context, "%s and %zu more libraries", list, names.count - named.count);
    if (!first->build && !context->process->program)
        return RULE_TEXT(context, "%s %s not found", list, names.count == 1 ? "is" : "are");
    return RULE_TEXT(context, "%s needs %s, which %s not found",
                     subject_name(context, first->build), list, names.count == 1 ? "is" : "are");
}

static void report_absent(struct rule_context *context, library_list libraries,
                          enum severity severity)
{
    if (!libraries.count)
        return;
    text_list names = {0};
    struct map named = {0};
    VEC_EACH (library, libraries)
        map_add_once(context->arena, &named, &names,
                     RULE_TEXT(context, "`%s`", usual_name(context, *library)));
    struct finding *finding =
        add_finding(context, KEY("library-missing", text_join(context->arena, names, " "), NULL),
                    severity, "%s", absent_message(context, libraries.items[0], names));
    VEC_EACH (library, libraries) {
        add_subject(context, finding, (*library)->name);
        bool same_user =
            library != libraries.items && text_equal((*library)->needed_by, library[-1]->needed_by);
        if (finding->evidence.count < MAX_LISTED && !same_user)
            note_consequence(context, finding, *library);
    }
    if (names.count > 3)
        add_evidence(context, finding, "missing are %s", text_join(context->arena, names, ", "));
    note_windows_error(context, finding, libraries.items[0]);
    VEC_EACH (library, libraries)
        note_candidates(context, finding, *library);
    note_other_releases(context, finding, libraries);
    if (libraries.items[0]->is_only_foreseen)
        add_evidence(context, finding,
                     "the process has not asked for it yet; its first use of the GPU would");
    finding->rests_on_recipe = severity == SEVERITY_ERROR && miss_is_presumed(libraries.items[0]);
    advise_installing(context, finding, libraries.items[0], names.count > 1);
}

static void report_unusable(struct rule_context *context, const struct library *library)
{
    const char *foreign = foreign_candidate(library);
    struct finding *finding =
        add_finding(context,
                    KEY(foreign ? "wrong-platform" : "library-missing", library->name,
                        library->path ? library->path : foreign),
                    SEVERITY_ERROR,
                    foreign ? "`%s` is there only for another platform" : "`%s` cannot be loaded",
                    usual_name(context, library));
    add_subject(context, finding, library->name);
    if (library->path) {
        add_subject(context, finding, library->path);
        add_evidence(context, finding, "`%s` %s", library->opened_as, library->problem);
    }
    note_consequence(context, finding, library);
    note_windows_error(context, finding, library);
    if (library->path && library->found_by != FOUND_BY_PATH)
        add_evidence(context, finding, "it is found %s, and the search stops there",
                     library_route(context->arena, library));
    note_candidates(context, finding, library);
    if (owner_is_wheel(&library->owner))
        return;
    bool is_of_windows = library->in_system_folder && is_of_visual_cpp(library);
    add_fix(context, finding,
            is_of_windows ? advise_for_dll(context, library)
                          : CURE(context, "replace-file", "file",
                                 library->path ? library->opened_as : foreign));
}

static void report_preload(struct rule_context *context, const struct library *library)
{
    struct finding *finding =
        add_finding(context, KEY("library-missing", library->name, "preload"), SEVERITY_NOTE,
                    "the preload `%s` is ignored", library->name);
    add_evidence(context, finding, "it %s; the loader prints an error and goes on",
                 library->problem ? library->problem : "is not found");
    add_fix(context, finding, CURE(context, "drop-preload"));
}

static bool report_foreign_program(struct rule_context *context)
{
    const struct process *process = context->process;
    VEC_EACH (library, process->libraries) {
        if (!process->foreign_machine || library->status != LOAD_MISSING || library->by_dlopen ||
            library->identity.component)
            continue;
        struct finding *finding =
            add_finding(context, KEY("wrong-platform", process->foreign_machine, NULL),
                        SEVERITY_ERROR, "%s is built for %s, and this system is not",
                        subject_name(context, NULL), process->foreign_machine);
        add_evidence(context, finding, "there is no `%s` for %s here", library->name,
                     process->foreign_machine);
        add_fix(context, finding, CURE(context, "build-for-system"));
        add_fix(context, finding, CURE(context, "other-root"));
        return true;
    }
    return false;
}

static bool add_to_wrong_cudnn(struct rule_context *context, const struct library *library)
{
    struct finding *cause = wrong_cudnn_finding(context);
    if (!cause || library->by_dlopen || !library->needed_by ||
        !library_name_starts(library->needed_by, "libcudnn"))
        return false;
    add_evidence(context, cause, "`%s` also needs `%s`, which does not load",
                 path_name(library->needed_by), library->name);
    cause->severity = SEVERITY_ERROR;
    return true;
}

// Most frameworks compile only a few operations at run time; CuPy compiles nearly all of them.
static bool is_needed_by_few(const struct library *library)
{
    const struct build *build = library->build;
    if (!build || !library->identity.component || library->when != LOAD_AT_USE)
        return false;
    if (identity_is(&library->identity, "nvrtc-builtins"))
        return library->by_dlopen && !build->compiles_its_kernels;
    // ONNX Runtime's preload_dlls() leaves this part out, so most models must do without it.
    if (build->needs_call && library->system == SYSTEM_WINDOWS &&
        text_equal(library->identity.cudnn_part, "cnn"))
        return true;
    if (build->does_without_cudnn && identity_is(&library->identity, "cudnn"))
        return !library->identity.cudnn_part;
    return build->needs_few && !identity_is(&library->identity, "nvrtc");
}

void judge_missing_libraries(struct rule_context *context)
{
    if (report_foreign_program(context))
        return;
    library_list cuda = {0};
    library_list others = {0};
    library_list visual_cpp = {0};
    library_list presumed = {0};
    library_list minor = {0};
    VEC_EACH (library, context->process->libraries) {
        bool failed = library->status == LOAD_MISSING || library->status == LOAD_UNUSABLE;
        if (!failed || library->when == LOAD_OPTIONAL || library == context->driver.library ||
            library->lacks_capability || is_cudnns_unversioned_request(library) ||
            (library->system != SYSTEM_LINUX && identity_is(&library->identity, "driver")))
            continue;
        if ((library->path && has_fault_about(context, library->path)) ||
            has_fault_about(context, library->needed_by) || add_to_wrong_cudnn(context, library))
            continue;
        if (library->is_preload)
            report_preload(context, library);
        else if (library->path || foreign_candidate(library))
            report_unusable(context, library);
        else if (miss_is_presumed(library) && !is_needed_by_few(library))
            VEC_PUSH(context->arena, presumed, library);
        else if (is_needed_by_few(library) || library->is_only_foreseen)
            VEC_PUSH(context->arena, minor, library);
        else if (library->identity.component)
            VEC_PUSH(context->arena, cuda, library);
        else if (is_of_visual_cpp(library))
            VEC_PUSH(context->arena, visual_cpp, library);
        else
            VEC_PUSH(context->arena, others, library);
    }
    report_absent(context, cuda, SEVERITY_ERROR);
    report_absent(context, visual_cpp, SEVERITY_ERROR);
    report_absent(context, others, SEVERITY_ERROR);
    report_absent(context, presumed, SEVERITY_ERROR);
    report_absent(context, minor, SEVERITY_WARNING);
}

// What a framework demands beyond loading: least versions, a call by the program, a CUDA build.
#include "base/demangle.h"
#include "rules/advice.h"
#include "rules/rules.h"

static void judge_floor(struct trial *trial, const struct build *build, const struct floor *floor)
{
    const struct library *library = process_library(trial->process, floor->component);
    if (!library_is_loaded(library) || !version_below(library->version, floor->version) ||
        trial_has_blamed(trial, library->name))
        return;
    struct finding *finding = trial_report(
        trial, "symbol-missing", SEVERITY_ERROR, "%s is too old for %s, which needs %s",
        library_title(trial->arena, library), build_name(trial->arena, build), floor->version.text);
    trial_note_library(trial, finding, library);
    trial_note(trial, finding, "%s checks this when it starts, and then runs on the CPU",
               build->title);
    trial_advise(trial, finding, advise_package(trial, library, floor->version));
}

static const char *lacked_library(const struct process *process, const struct extension *extension)
{
    VEC_EACH (library, process->libraries) {
        bool is_frameworks = text_starts_with(library->name, "libtorch") ||
                             text_starts_with(library->name, "libc10");
        if (library->status == LOAD_MISSING && is_frameworks &&
            text_equal(library->needed_by, extension->path))
            return library->name;
    }
    return NULL;
}

static const struct symbol_fault *lacked_symbol(const struct process *process,
                                                const struct extension *extension)
{
    VEC_EACH (fault, process->symbol_faults) {
        if (!fault->provider && text_starts_with(fault->symbol, "_Z") &&
            text_equal(fault->user, extension->path))
            return fault;
    }
    return NULL;
}

static void judge_extension(struct trial *trial, const struct build *build,
                            const struct extension *extension)
{
    const char *framework = build_name(trial->arena, build);
    enum severity severity = extension->survives_failure ? SEVERITY_WARNING : SEVERITY_ERROR;
    const struct symbol_fault *fault = lacked_symbol(trial->process, extension);
    const char *library = lacked_library(trial->process, extension);
    struct finding *finding = NULL;
    if (version_differs(version_cut(extension->cuda, 1), build->cuda)) {
        finding = trial_report(trial, "framework-mismatch", severity,
                               "%s is built for CUDA %s, and %s for CUDA %s", extension->module,
                               extension->cuda.text, framework, build->cuda.text);
        trial_note(trial, finding, "its import compares the two, and refuses another major");
    } else if (library || fault) {
        finding =
            trial_report(trial, "extension-abi", severity,
                         "%s is built for another PyTorch than %s", extension->module, framework);
        trial_note(trial, finding, "`%s` needs `%s`, which this one does not have", extension->path,
                   library ? library : demangle(trial->arena, fault->symbol));
    } else {
        return;
    }
    trial_blame(trial, finding, extension->path);
    trial_advise(
        trial, finding,
        (struct fix){.summary = TRIAL_TEXT(trial, "install the build of %s that is made for %s",
                                           extension->module, framework),
                     .then = "restart"});
}

void judge_extensions(struct trial *trial)
{
    VEC_EACH (build, trial->process->builds) {
        VEC_EACH (extension, build->extensions)
            judge_extension(trial, build, extension);
    }
}

void judge_framework_demands(struct trial *trial)
{
    VEC_EACH (build, trial->process->builds) {
        VEC_EACH (floor, build->floors)
            judge_floor(trial, build, floor);
        if (!build->needs_call)
            continue;
        struct finding *finding = trial_report(trial, "library-missing", SEVERITY_WARNING,
                                               "%s finds its CUDA libraries only after `%s`",
                                               build_name(trial->arena, build), build->needs_call);
        trial_note(trial, finding,
                   "they are in the `nvidia` wheels, which are on no search path; without that "
                   "call it runs on the CPU");
        trial_advise(
            trial, finding,
            (struct fix){.summary = TRIAL_TEXT(trial, "call `%s` before the first model is loaded",
                                               build->needs_call),
                         .then = "restart"});
    }
}

// Beside a framework that does use the GPU, one that does not is more likely a choice, or only
// another package's dependency.
static enum severity cpu_only_severity(const struct trial *trial, const struct build *build,
                                       bool beside_cuda)
{
    if (!trial->host->gpus.count)
        return SEVERITY_NOTE;
    if (!beside_cuda || build->overwrote)
        return SEVERITY_ERROR;
    return build->cpu_is_usual ? SEVERITY_NOTE : SEVERITY_WARNING;
}

void judge_cpu_only(struct trial *trial, bool beside_cuda)
{
    VEC_EACH (build, trial->process->builds) {
        if (!build->is_cpu_only)
            continue;
        struct finding *finding =
            trial_report(trial, "cpu-only-build", cpu_only_severity(trial, build, beside_cuda),
                         "%s is built without CUDA", build_name(trial->arena, build));
        trial_note(trial, finding, "`%s` will never use an NVIDIA GPU, whatever else is installed",
                   build->folder);
        const char *summary = TRIAL_TEXT(trial, "install a CUDA build of %s", build->title);
        if (build->overwrote) {
            trial_note(trial, finding, "`%s` was installed over `%s`, into the same folder",
                       build->module, build->overwrote);
            summary =
                TRIAL_TEXT(trial, "uninstall both, and then install only `%s`", build->overwrote);
        }
        trial_advise(trial, finding, (struct fix){.summary = summary, .then = "restart"});
    }
}

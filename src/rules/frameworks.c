// What a framework demands beyond loading: least versions, a call by the program, a CUDA build.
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

static void report_lack(struct trial *trial, const struct build *build, const struct lack *lack)
{
    static const char *const codes[] = {[LACKS_BUILD_FOR_CUDA] = "framework-mismatch",
                                        [LACKS_HOST_COMPILER] = "host-compiler",
                                        [LACKS_CUDA_TOOL] = "toolkit-missing",
                                        [LACKS_LIBRARY] = "library-missing"};
    struct finding *finding = trial_report(
        trial, codes[lack->kind], build->is_newer_than_known ? SEVERITY_WARNING : SEVERITY_ERROR,
        "%s finds no %s", build_name(trial->arena, build), lack->what);
    trial_note(trial, finding, "%s", lack->evidence);
    trial_advise(trial, finding, (struct fix){.summary = lack->advice, .then = "restart"});
}

static void judge_taken_cuda(struct trial *trial, const struct build *build)
{
    struct finding *finding = NULL;
    VEC_EACH (library, trial->process->libraries) {
        struct version cuda =
            library_is_loaded(library) && (identity_is(&library->identity, "nvrtc") ||
                                           identity_is(&library->identity, "cudart"))
                ? library->version
                : library_cuda(library);
        if (library->build != build || !library->by_dlopen || library->identity.cudnn_part ||
            !version_differs(version_cut(cuda, 1), build->cuda) ||
            trial_has_blamed(trial, library->name))
            continue;
        if (!finding) {
            finding = trial_report(trial, "framework-mismatch", SEVERITY_WARNING,
                                   "%s is built for CUDA %s, and takes libraries of CUDA %d",
                                   build_name(trial->arena, build), build->cuda.text, cuda.part[0]);
            trial_note(trial, finding, "it opens the first that it finds, of whichever major");
            trial_advise(trial, finding, advise_dropping(trial, library));
            trial_advise(
                trial, finding,
                (struct fix){
                    .summary = TRIAL_TEXT(
                        trial,
                        "install its build for CUDA %d, or have it find only CUDA %d's libraries",
                        cuda.part[0], build->cuda.part[0]),
                    .then = "restart"});
        }
        trial_note_library(trial, finding, library);
    }
}

void judge_framework_demands(struct trial *trial)
{
    VEC_EACH (build, trial->process->builds) {
        VEC_EACH (floor, build->floors)
            judge_floor(trial, build, floor);
        VEC_EACH (lack, build->lacks)
            report_lack(trial, build, lack);
        if (build->takes_any_cuda)
            judge_taken_cuda(trial, build);
        if (!build->needs_call)
            continue;
        struct finding *finding = trial_report(trial, "library-missing", SEVERITY_WARNING,
                                               "%s finds its CUDA libraries only after `%s`",
                                               build_name(trial->arena, build), build->needs_call);
        trial_note(trial, finding,
                   "they are in the `nvidia` wheels%s, which are on no search path; without that "
                   "call it runs on the CPU",
                   trial->host->kind == HOST_WINDOWS ? " or PyTorch's folder" : "");
        trial_advise(
            trial, finding,
            (struct fix){.summary = TRIAL_TEXT(trial, "call `%s` before the first model is loaded",
                                               build->needs_call),
                         .then = "restart"});
    }
}

void judge_absent_modules(struct trial *trial)
{
    const struct process *process = trial->process;
    VEC_EACH (module, process->absent_modules) {
        struct finding *finding =
            trial_report(trial, "module-missing", SEVERITY_ERROR,
                         "`%s` imports `%s`, which is not installed", process->id, *module);
        trial_note(trial, finding, "it is started with `%s`, and stops with ModuleNotFoundError",
                   process->program);
        trial_advise(trial, finding,
                     (struct fix){.summary = TRIAL_TEXT(trial,
                                                        "activate the environment that has `%s`, "
                                                        "or install it in this one",
                                                        *module)});
    }
}

// Beside a framework that does use the GPU, one that does not is more likely a choice, or only
// another package's dependency.
static enum severity cpu_only_severity(const struct trial *trial, const struct build *build,
                                       bool beside_cuda)
{
    // A list of packages does not say which of them the program uses.
    if (!trial->host->gpus.count || trial->process->is_logged)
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
                   build->folder ? build->folder : build->module);
        const char *summary = TRIAL_TEXT(trial, "install a CUDA build of %s", build->title);
        if (build->overwrote) {
            trial_note(trial, finding, "`%s` was installed over `%s`, into the same folder",
                       build->module, build->overwrote);
            summary =
                TRIAL_TEXT(trial, "uninstall both, and then install only `%s`", build->overwrote);
        }
        trial_advise(trial, finding, advise_another_build(build, summary));
    }
}

static bool is_fault_of(const struct trial *trial, const struct finding *finding,
                        const struct build *build)
{
    VEC_EACH (library, trial->process->libraries) {
        if (library->build == build && !identity_is(&library->identity, "driver") &&
            finding_blames(finding, library->name))
            return true;
    }
    return text_contains(finding->message, build_name(trial->arena, build));
}

void soften_dispensable(struct trial *trial)
{
    VEC_EACH (build, trial->process->builds) {
        VEC_EACH (finding, trial->findings) {
            if (!build->survives_failure || (*finding)->severity != SEVERITY_ERROR ||
                !is_fault_of(trial, *finding, build))
                continue;
            (*finding)->severity = SEVERITY_WARNING;
            trial_note(trial, *finding, "`import %s` goes on, without its GPU code", build->module);
        }
    }
}

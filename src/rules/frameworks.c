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

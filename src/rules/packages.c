// Packages that get in one another's way. Each of these is evidence for a fault that it has caused,
// and otherwise a finding of its own.
#include "base/regex.h"
#include "rules/advice.h"
#include "rules/rules.h"

static struct finding *finding_about(const struct trial *trial, const struct library *library)
{
    VEC_EACH (finding, trial->findings) {
        if ((*finding)->severity != SEVERITY_NOTE && finding_blames(*finding, library->name))
            return *finding;
    }
    return identity_is(&library->identity, "cudnn") ? wrong_cudnn_finding(trial) : NULL;
}

static struct fix advise_reinstalling(const struct trial *trial, const struct library *library,
                                      const char *package)
{
    return (struct fix){
        .summary = TRIAL_TEXT(
            trial, "reinstall `%s` at its present version, with --force-reinstall", package),
        .wish = {WISH_REINSTALL, library, .package = package},
        .then = "restart"};
}

// The wheels of cuDNN and NCCL for different CUDAs install to the same paths.
static void judge_overwritten(struct trial *trial, const struct library *library)
{
    const struct owner *owner = &library->owner;
    struct finding *finding = finding_about(trial, library);
    if (!library->path && finding) {
        trial_note(
            trial, finding,
            "`%s` lists it, but the file is gone, as after uninstalling a wheel that shared it",
            owner->package);
        trial_advise(trial, finding, advise_reinstalling(trial, library, owner->package));
    }
    struct version cuda = version_parse(regex_first(trial->arena, "-cu(\\d+)\\z", owner->package));
    if (!library->path || !owner->rival || !library->build ||
        !version_differs(cuda, library->build->cuda))
        return;
    if (!finding) {
        bool cannot_run =
            version_below(trial->driver.cuda, cuda) && !trial->driver.cuda_is_lower_bound;
        finding = trial_report(trial, "framework-mismatch", SEVERITY_WARNING,
                               "this %s is built for CUDA %s, and %s for CUDA %s",
                               library->identity.component->title, cuda.text,
                               build_name(trial->arena, library->build), library->build->cuda.text);
        trial_note_library(trial, finding, library);
        if (cannot_run)
            trial_note(trial, finding, "the driver cannot run it, so its first use fails");
    }
    trial_note(trial, finding, "`%s` has overwritten the files of `%s`", owner->package,
               owner->rival);
    trial_advise(trial, finding, advise_reinstalling(trial, library, owner->rival));
}

// A wheel of a framework over conda's libraries is a documented way to install, and is no mix.
static void judge_mix(struct trial *trial, const struct build *build)
{
    const struct library *from_wheel = NULL;
    const struct library *from_conda = NULL;
    VEC_EACH (library, trial->process->libraries) {
        bool is_better = library->build == build && library->path;
        if (is_better && owner_is_wheel(&library->owner) &&
            (!from_wheel || finding_about(trial, library)))
            from_wheel = library;
        if (is_better && library->owner.prefix && (!from_conda || finding_about(trial, library)))
            from_conda = library;
    }
    if (!from_wheel || !(from_conda || build->owner.prefix))
        return;
    const struct library *stray = build->owner.prefix ? from_wheel : from_conda;
    const char *said =
        TRIAL_TEXT(trial, "%s is %s's, and loads %s from %s's `%s`",
                   build_name(trial->arena, build), build->owner.prefix ? "conda" : "pip",
                   library_title(trial->arena, stray), stray->owner.manager, stray->owner.package);
    struct finding *finding = finding_about(trial, stray);
    if (finding)
        trial_note(trial, finding, "%s", said);
    else
        finding = trial_report(trial, "packages-mixed", SEVERITY_NOTE, "%s", said);
    trial_advise(
        trial, finding,
        (struct fix){.summary = TRIAL_TEXT(trial, "remove `%s`, unless another package needs it",
                                           stray->owner.package),
                     .then = "restart"});
}

static void note_hidden(struct trial *trial, const struct build *build)
{
    struct finding *finding = trial_report(trial, "package-hidden", SEVERITY_NOTE,
                                           "%s in the user site hides the environment's own",
                                           build_name(trial->arena, build));
    trial_note(trial, finding, "`%s` comes before `%s`", build->folder, build->hides);
    trial_advise(trial, finding,
                 advise_variable(trial, "leave the user site out", "PYTHONNOUSERSITE", "1"));
}

void judge_packages(struct trial *trial)
{
    VEC_EACH (library, trial->process->libraries) {
        if (owner_is_wheel(&library->owner))
            judge_overwritten(trial, library);
    }
    VEC_EACH (build, trial->process->builds) {
        judge_mix(trial, build);
        if (build->hides)
            note_hidden(trial, build);
    }
}

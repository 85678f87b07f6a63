// NVIDIA's libraries ask for a few files by the names that are meant for the linker. Those links
// are often not installed, or lead to another toolkit. Only some operations fail, so these warn.
#include "base/path.h"
#include "rules/advice.h"
#include "rules/rules.h"

static void report_missing_link(struct trial *trial, const struct library *link)
{
    const struct library *target =
        process_library(trial->process, link->identity.component->component);
    struct finding *finding =
        trial_report(trial, "library-missing", SEVERITY_WARNING,
                     "`%s` is not found, so the first convolution will abort", link->name);
    trial_blame(trial, finding, link->name);
    trial_note(trial, finding, "`%s` opens it by that name, without a version", link->needed_by);
    VEC_EACH (copy, link->copies) {
        if (!finding->fixes.count && !copy->identity.is_stub)
            trial_advise(trial, finding, advise_copy(trial, link, copy));
    }
    if (library_is_loaded(target))
        trial_advise(
            trial, finding,
            (struct fix){.summary = TRIAL_TEXT(
                             trial, "in a folder on LD_LIBRARY_PATH, make `%s` a link to `%s`",
                             link->name, target->opened_as),
                         .then = "restart"});
    else
        trial_advise(trial, finding, advise_package(trial, link, (struct version){0}));
}

static void judge_builtins(struct trial *trial, const struct library *builtins)
{
    VEC_EACH (nvrtc, trial->process->libraries) {
        if (!text_equal(nvrtc->path, builtins->needed_by) ||
            !version_differs(version_cut(nvrtc->version, 2), builtins->version))
            continue;
        bool is_vital = builtins->build && builtins->build->compiles_its_kernels;
        struct finding *finding =
            trial_report(trial, "library-missing", is_vital ? SEVERITY_ERROR : SEVERITY_WARNING,
                         "NVRTC %s will load the builtins of %s, and then compiles nothing",
                         nvrtc->version.text, builtins->version.text);
        trial_note_library(trial, finding, builtins);
        trial_advise(trial, finding, advise_dropping(trial, builtins));
        trial_advise(trial, finding, advise_package(trial, nvrtc, nvrtc->version));
    }
}

bool is_cudnns_unversioned_request(const struct library *library)
{
    return library->by_dlopen && !library->identity.cudnn_part &&
           text_ends_with(library->name, ".so") &&
           text_starts_with(path_name(library->needed_by), "libcudnn_");
}

void judge_unversioned_requests(struct trial *trial)
{
    VEC_EACH (library, trial->process->libraries) {
        if (library->when == LOAD_OPTIONAL)
            continue;
        if (library_is_loaded(library) && identity_is(&library->identity, "nvrtc-builtins"))
            judge_builtins(trial, library);
        // Without a driver, or with the wrong cuDNN, a link is not the news.
        bool is_driver = identity_is(&library->identity, "driver");
        if (library->status == LOAD_MISSING && is_cudnns_unversioned_request(library) &&
            !wrong_cudnn_finding(trial) && (!is_driver || library_is_loaded(trial->driver.library)))
            report_missing_link(trial, library);
    }
}

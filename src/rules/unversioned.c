// NVIDIA's libraries ask for a few files by the names that are meant for the linker. Those links
// are often not installed, or lead to another toolkit. Only some operations fail, so these warn.
#include "base/path.h"
#include "rules/advice.h"
#include "rules/rules.h"

static void report_missing_link(struct rule_context *context, const struct library *link)
{
    const struct library *target =
        process_library(context->process, link->identity.component->component);
    struct finding *finding =
        add_finding(context, KEY("library-missing", link->name, NULL), SEVERITY_WARNING,
                    "`%s` is not found, so the first convolution will abort", link->name);
    add_subject(context, finding, link->name);
    add_evidence(context, finding, "`%s` opens it by that name, without a version",
                 link->needed_by);
    VEC_EACH (copy, link->copies) {
        if (!finding->fixes.count && !copy->identity.is_stub)
            add_fix(context, finding, advise_copy(context, link, copy));
    }
    if (library_is_loaded(target))
        add_fix(context, finding,
                CURE(context, "make-link", "link", link->name, "file", target->opened_as));
    else
        add_fix(context, finding, advise_package(context, link, (struct version){0}));
}

static void judge_builtins(struct rule_context *context, const struct library *builtins)
{
    VEC_EACH (nvrtc, context->process->libraries) {
        if (!text_equal(nvrtc->path, builtins->needed_by) ||
            !version_differs(version_cut(nvrtc->version, 2), builtins->version))
            continue;
        bool is_vital = builtins->build && builtins->build->compiles_its_kernels;
        struct finding *finding = add_finding(
            context, KEY("library-missing", nvrtc->path, builtins->path),
            is_vital ? SEVERITY_ERROR : SEVERITY_WARNING,
            "NVRTC %s will load its helper library from release %s, and can then compile nothing",
            nvrtc->version.text, builtins->version.text);
        add_library_evidence(context, finding, builtins);
        add_fix(context, finding, advise_dropping(context, builtins));
        add_fix(context, finding, advise_package(context, nvrtc, nvrtc->version));
    }
}

bool is_cudnns_unversioned_request(const struct library *library)
{
    return library->by_dlopen && !library->identity.cudnn_part &&
           text_ends_with(library->name, ".so") &&
           text_starts_with(path_name(library->needed_by), "libcudnn_");
}

void judge_unversioned_requests(struct rule_context *context)
{
    VEC_EACH (library, context->process->libraries) {
        if (library->when == LOAD_OPTIONAL)
            continue;
        if (library_is_loaded(library) && identity_is(&library->identity, "nvrtc-builtins"))
            judge_builtins(context, library);
        // Without a driver, or with the wrong cuDNN, a link is not the news.
        bool is_driver = identity_is(&library->identity, "driver");
        if (library->status == LOAD_MISSING && is_cudnns_unversioned_request(library) &&
            !wrong_cudnn_finding(context) &&
            (!is_driver || library_is_loaded(context->driver.library)))
            report_missing_link(context, library);
    }
}

// A Mac's two drivers: CUDA's holds a back end for each display driver that it can work with.
#include "rules/rules.h"

// Apple's own in macOS 10.13.4, with which error 35 is reported for every CUDA driver.
static const char KNOWN_UNFIT[] = "355.11";

bool judge_mac_without_cuda(struct rule_context *context)
{
    const struct process *process = context->process;
    if (!context->host->mac.has_no_cuda || !(process->uses_cuda || process->builds.count))
        return false;
    add_finding(context, KEY("driver-missing", "macos", NULL), SEVERITY_ERROR,
                "this Mac can have no CUDA: it runs macOS %s, and CUDA ended with 10.13",
                context->host->mac.release.text)
        ->is_all = true;
    return true;
}

static struct fix advise_pair(struct rule_context *context)
{
    const struct mac *mac = &context->host->mac;

    return CURE(context, "mac-driver-pair", "release", mac->release.text, "build", mac->build);
}

static void report_no_framework(struct rule_context *context)
{
    struct finding *finding = add_finding(context, KEY("driver-missing", "CUDA.framework", NULL),
                                          SEVERITY_ERROR, "the CUDA driver is not installed");
    finding->is_about_absence = true;
    add_subject(context, finding, context->driver.library->name);
    add_evidence(context, finding, "there is no `/Library/Frameworks/CUDA.framework`");
    add_evidence(context, finding,
                 "a runtime reports this as \"CUDA driver version is insufficient\" (error 35)");
    add_fix(context, finding, advise_pair(context));
}

// How many of the numbers must agree is not documented, so only the first two are compared.
static bool has_back_end(const struct mac *mac)
{
    VEC_EACH (back_end, mac->back_ends) {
        if (!version_differs(version_cut(version_parse(*back_end), 2), version_parse(mac->display)))
            return true;
    }
    return false;
}

static void report_unfit(struct rule_context *context)
{
    const struct mac *mac = &context->host->mac;
    struct finding *finding = add_finding(
        context, KEY("driver-kernel-mismatch", context->host->module.text, mac->display),
        text_starts_with(mac->display, KNOWN_UNFIT) ? SEVERITY_ERROR : SEVERITY_WARNING,
        "CUDA driver %s does not work with this Mac's display driver, %s's %s",
        context->host->module.text, mac->display_is_nvidias ? "NVIDIA" : "Apple", mac->display);
    add_subject(context, finding, context->driver.library->name);
    if (mac->back_ends.count)
        add_evidence(context, finding, "`%s` supports the display drivers %s", mac->framework,
                     text_join(context->arena, mac->back_ends, ", "));
    if (mac->web_driver_is_for)
        add_evidence(context, finding,
                     "the web driver that is installed is for build %s, and does not load on %s",
                     mac->web_driver_is_for, mac->build);
    add_evidence(context, finding,
                 "that is the likely cause of \"CUDA driver version is insufficient\" (error 35), "
                 "however new the CUDA driver is; cuDNN has no part in it");
    add_fix(context, finding, advise_pair(context));
}

void judge_mac_drivers(struct rule_context *context)
{
    const struct host *host = context->host;
    const struct library *library = context->driver.library;
    if (host->kind != HOST_MACOS || !library || version_known(host->assumed_driver) ||
        library->status == LOAD_UNKNOWN)
        return;
    const struct mac *mac = &host->mac;
    VEC_EACH (seen, context->gpus) {
        if (version_at_least(seen->gpu->cc, version_parse("7.0"))) {
            add_vital_doubt(context, seen->gpu->name, "no driver for a Mac is known to run it");
        }
    }
    if (!mac->framework) {
        report_no_framework(context);
    } else if (!version_known(mac->release)) {
        add_vital_doubt(context, "macOS",
                        "its release could not be read, and CUDA ended with 10.13");
    } else if (mac->display && !has_back_end(mac) &&
               (mac->back_ends.count || text_starts_with(mac->display, KNOWN_UNFIT))) {
        report_unfit(context);
    } else if (!mac->display || !mac->back_ends.count) {
        add_vital_doubt(context, "the display driver",
                        "whether the CUDA driver works with it could not be read");
    } else if (mac->display_is_nvidias) {
        add_doubt(
            context, "the web driver",
            "it is taken to be the one in use; `nvram nvda_drv` shows whether it is selected");
    }
}

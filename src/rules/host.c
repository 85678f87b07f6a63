// Is there a driver, a loaded kernel module and a GPU that this process can reach?
#include "rules/advice.h"
#include "rules/rules.h"

static const char *first_gpu(const struct rule_context *context)
{
    return context->host->gpus.count ? context->host->gpus.items[0].name : "GPU";
}

static void report_container(struct rule_context *context, const char *evidence)
{
    struct finding *finding = add_finding(context, "container-no-gpu", SEVERITY_ERROR,
                                          "this container was started without the host's GPU");
    finding->is_about_absence = true;
    add_subject(context, finding, context->driver.library->name);
    add_evidence(context, finding, "%s", evidence);
    if (version_known(context->host->module))
        add_evidence(context, finding, "the host has driver %s loaded", context->host->module.text);
    add_fix(context, finding,
            (struct fix){.summary = "start it with `--gpus all` (Docker), `--nv` (Apptainer) "
                                    "or a limit on `nvidia.com/gpu` (Kubernetes)",
                         .then = "restart"});
}

static void advise_installing_driver(struct rule_context *context, struct finding *finding)
{
    const struct host *host = context->host;
    const char *summary = "install NVIDIA's driver";
    if (host->kind == HOST_WSL)
        summary = "install NVIDIA's driver in Windows, not in Linux, and restart WSL";
    else if (host->in_container)
        summary = "run the container on a host with NVIDIA's driver, with `--gpus all`";
    else if (host->kind == HOST_MACOS)
        summary = "reinstall NVIDIA's CUDA driver";
    else if (version_known(host->module) && host->kind != HOST_WINDOWS)
        summary = RULE_TEXT(context,
                            "install the libraries of driver %s (the package with `libcuda.so.1`)",
                            host->module.text);
    add_fix(context, finding,
            (struct fix){.summary = summary,
                         .then = version_known(host->module) || host->in_container ? "restart"
                                                                                   : "reboot",
                         .needs_root = true});
    if (!host->gpus.count)
        add_fix(context, finding,
                (struct fix){
                    .summary =
                        "to judge this for another machine, add --driver VERSION and --gpu NAME"});
}

static void note_module_state(struct rule_context *context, struct finding *finding)
{
    const struct module_state *state = &context->host->unloaded;
    struct fix fix = {.then = "reboot", .needs_root = true};
    if (state->secure_boot && state->file) {
        add_evidence(context, finding,
                     state->is_unsigned
                         ? "Secure Boot is on, and `%s` is not signed"
                         : "Secure Boot is on, and refuses `%s` unless its key is enrolled",
                     state->file);
        fix.summary = "sign the module and enrol its key with mokutil, or turn Secure Boot off";
    }
    if (state->other_kernel) {
        add_evidence(context, finding,
                     "there is a module for kernel %s, but DKMS has built none for the running %s",
                     state->other_kernel, state->kernel);
        fix.summary = "install the running kernel's headers, and build the module for it";
        fix.command = "sudo dkms autoinstall";
    }
    if (state->disabled_by) {
        add_evidence(context, finding, "`%s` disables the module", state->disabled_by);
        fix = (struct fix){.summary = RULE_TEXT(context, "take the entry for nvidia out of `%s`",
                                                state->disabled_by),
                           .then = "reboot",
                           .needs_root = true};
    }
    VEC_EACH (gpu, context->host->gpus) {
        bool is_nouveau = text_equal(gpu->bound_to, "nouveau");
        if (gpu->bound_to && !text_equal(gpu->bound_to, "nvidia"))
            add_evidence(context, finding, "the %s is held by `%s`, which has no CUDA", gpu->name,
                         gpu->bound_to);
        if (text_equal(gpu->bound_to, "vfio-pci") && !fix.summary)
            fix.summary =
                "take the GPU out of vfio-pci's list, which reserves it for a virtual machine";
        if (is_nouveau && !fix.summary && state->file)
            fix.summary = "blacklist nouveau in /etc/modprobe.d, and rebuild the initramfs";
    }
    add_fix(context, finding, fix);
}

static bool module_is_absent(const struct host *host)
{
    return host->kind == HOST_LINUX && host->shows_kernel && host->gpus.count &&
           !host->gpus_are_assumed && !version_known(host->module) && !host->module_is_unreadable;
}

// NVIDIA's images carry a forward-compatibility driver, whether or not they are given the host's.
static bool has_ordinary_copy(const struct library *library)
{
    VEC_EACH (copy, library->copies) {
        if (!text_contains(copy->path, "/compat"))
            return true;
    }
    return false;
}

static void report_unusable_library(struct rule_context *context)
{
    const struct library *library = context->driver.library;
    struct finding *finding =
        add_finding(context, "driver-missing", SEVERITY_ERROR,
                    "the NVIDIA driver's `%s` cannot be loaded", library->name);
    add_subject(context, finding, library->name);
    add_evidence(context, finding, "`%s` %s, which ends the search", library->opened_as,
                 library->problem);
    add_fix(context, finding, advise_dropping(context, library));
    const char *summary = library->in_system_folder
                              ? "reinstall NVIDIA's driver"
                              : RULE_TEXT(context, "remove `%s`", library->opened_as);
    add_fix(context, finding,
            (struct fix){
                .summary = summary, .then = "restart", .needs_root = library->in_system_folder});
}

static void report_missing_library(struct rule_context *context)
{
    const struct host *host = context->host;
    const struct library *library = context->driver.library;
    bool host_has_gpu = version_known(host->module) ||
                        (host->gpus.count && !host->gpus_are_assumed && !module_is_absent(host));
    if (host->in_container && host_has_gpu && !has_ordinary_copy(library)) {
        report_container(context, host->has_control_node
                                      ? "it has the device nodes but no `libcuda.so.1`; "
                                        "NVIDIA_DRIVER_CAPABILITIES must include `compute`"
                                      : "it has neither `libcuda.so.1` nor `/dev/nvidiactl`, which "
                                        "the container runtime supplies");
        return;
    }
    struct finding *finding = add_finding(context, "driver-missing", SEVERITY_ERROR,
                                          "the NVIDIA driver's `%s` is not found", library->name);
    finding->is_about_absence = !version_known(host->module);
    add_subject(context, finding, library->name);
    VEC_EACH (attempt, library->attempts) {
        if (attempt->passed_over)
            add_evidence(context, finding, "`%s` %s", attempt->path, attempt->passed_over);
    }
    VEC_EACH (copy, library->copies) {
        add_evidence(context, finding, "`%s` is there, but %s", copy->path, copy->reason);
        if (!text_contains(copy->path, "/compat") &&
            !version_differs(copy->identity.version, host->module))
            add_fix(context, finding, advise_copy(context, library, copy));
    }
    if (host->shows_gpus && !host->gpus.count)
        add_evidence(context, finding, "this machine shows no NVIDIA GPU either");
    add_evidence(context, finding,
                 "a runtime reports this as \"CUDA driver version is insufficient\" (error 35)");
    if (module_is_absent(host))
        note_module_state(context, finding);
    advise_installing_driver(context, finding);
}

static void report_missing_module(struct rule_context *context)
{
    const struct host *host = context->host;
    struct finding *finding = add_finding(context, "driver-missing", SEVERITY_ERROR,
                                          "NVIDIA's kernel module is not loaded");
    add_subject(context, finding, context->driver.library->name);
    note_module_state(context, finding);
    bool nothing_in_the_way = !finding->evidence.count && host->unloaded.file;
    add_evidence(context, finding,
                 "the %s is on the PCI bus, and there is no `/proc/driver/nvidia`",
                 first_gpu(context));
    if (nothing_in_the_way && host->can_create_nodes && !host->in_container) {
        finding->severity = SEVERITY_WARNING;
        add_evidence(context, finding,
                     "`nvidia-modprobe` is installed, and may load it at the first use");
    }
    if (nothing_in_the_way)
        add_fix(context, finding,
                (struct fix){.summary = "load it; if that fails, `dmesg` says why",
                             .command = "sudo modprobe nvidia",
                             .then = "restart",
                             .needs_root = true});
    if (!finding->fixes.count)
        advise_installing_driver(context, finding);
}

static struct finding *report_invisible(struct rule_context *context, enum severity severity,
                                        const char *message)
{
    struct finding *finding = add_finding(context, "gpu-not-visible", severity, "%s", message);
    VEC_EACH (seen, context->gpus)
        add_subject(context, finding, seen->gpu->name);
    return finding;
}

void judge_visibility(struct rule_context *context)
{
    const char *list = process_variable(context, "CUDA_VISIBLE_DEVICES");
    bool hides_all = list && (context->gpus.count || !*list || *list == '-');
    VEC_EACH (seen, context->gpus)
        hides_all &= seen->is_hidden;
    if (!hides_all)
        return;
    struct finding *finding =
        report_invisible(context, SEVERITY_ERROR, "CUDA_VISIBLE_DEVICES hides every GPU");
    add_evidence(context, finding,
                 "it is set to `%s`, and its first entry names no GPU that is here", list);
    if (context->gpus.count)
        add_evidence(context, finding, "there %s %zu, numbered from 0",
                     context->gpus.count == 1 ? "is" : "are", context->gpus.count);
    add_fix(context, finding,
            advise_variable(context, "show the GPUs again", "CUDA_VISIBLE_DEVICES", NULL));
}

static void judge_nodes(struct rule_context *context)
{
    const struct host *host = context->host;
    const char *node = host->kind == HOST_WSL ? "/dev/dxg" : "/dev/nvidiactl";
    if (host->in_container && host->has_gpu_node && !host->has_memory_node)
        add_doubt(context, "/dev/nvidia-uvm",
                  "this container lacks it, and CUDA is believed to need it");
    if (host->forbidden_node) {
        struct finding *finding = report_invisible(context, SEVERITY_ERROR,
                                                   "this user may not open the GPU's device nodes");
        add_evidence(context, finding, "`%s` must be readable and writable", host->forbidden_node);
        add_fix(
            context, finding,
            (struct fix){.summary = "join the group that owns it, often `video`, and log in again",
                         .then = "restart",
                         .needs_root = true});
    } else if (host->in_container && host->kind == HOST_LINUX && host->has_control_node &&
               !host->has_gpu_node) {
        report_container(context, "it has `/dev/nvidiactl`, but no `/dev/nvidia0` or the like");
    } else if (host->has_control_node || !host->shows_devices || host->kind == HOST_JETSON) {
        return;
    } else if (host->in_container) {
        report_container(
            context,
            RULE_TEXT(context, "it has no `%s`, which the container runtime supplies", node));
    } else if (host->kind == HOST_WSL || !host->can_create_nodes) {
        // The driver makes the nodes itself when root uses it, so their absence is not proof.
        struct finding *finding =
            report_invisible(context, host->kind == HOST_WSL ? SEVERITY_ERROR : SEVERITY_WARNING,
                             "the GPU has no device node");
        add_evidence(context, finding, "`%s` does not exist", node);
        add_fix(context, finding,
                (struct fix){
                    .summary = host->kind == HOST_WSL
                                   ? "use WSL 2, with NVIDIA's driver installed in Windows"
                                   : "install `nvidia-modprobe`, or run `nvidia-smi` once as root",
                    .then = "restart",
                    .needs_root = true});
    }
}

static void judge_presence(struct rule_context *context)
{
    const struct host *host = context->host;
    bool is_what_if = version_known(host->assumed_driver);
    if (!host->gpus.count && (!host->shows_gpus || is_what_if)) {
        add_doubt(context, "the GPU",
                  host->kind == HOST_WSL
                      ? "WSL's files do not name it; add --gpu NAME to judge the device code"
                      : "none is shown; add --gpu NAME to judge the device code");
    } else if (!host->gpus.count && library_is_loaded(context->driver.library)) {
        struct finding *finding =
            report_invisible(context, SEVERITY_ERROR, "this machine has no NVIDIA GPU");
        finding->is_about_absence = true;
        add_evidence(context, finding,
                     host->kind == HOST_WINDOWS ? "Windows' list of devices has none"
                                                : "neither the driver nor the PCI bus lists one");
        add_fix(context, finding,
                (struct fix){.summary = "to judge this for another machine, add --gpu NAME"});
        return;
    }
    if (is_what_if || host->gpus_are_assumed || !library_is_loaded(context->driver.library))
        return;
    if (module_is_absent(host))
        report_missing_module(context);
    else if (version_known(host->module) || host->kind == HOST_WSL)
        judge_nodes(context);
    else if (host->kind == HOST_LINUX)
        add_doubt(context, "the kernel module",
                  host->module_is_unreadable
                      ? "its version cannot be read"
                      : "none is shown, so it is not compared with the driver library");
}

void judge_host(struct rule_context *context)
{
    const struct library *library = context->driver.library;
    if (!library || (library->is_observed && !library_is_loaded(library)) ||
        (probe_succeeded(context->driver.probe) && context->host->gpus.count))
        return;
    if (library->status == LOAD_UNKNOWN)
        add_doubt(context, "the driver",
                  "the tree does not show it; add --driver VERSION to judge it");
    else if (library->status == LOAD_UNUSABLE)
        report_unusable_library(context);
    else if (library->status == LOAD_MISSING && !library->lacks_capability &&
             !library->misses_mount &&
             (context->host->kind != HOST_MACOS || context->host->mac.framework))
        report_missing_library(context);
    judge_visibility(context);
    judge_presence(context);
}

// What the real driver answered to cuInit(). The numbers and their meanings are cuda.h's.
#include "rules/advice.h"
#include "rules/rules.h"

static const struct answer {
    int status;
    const char *code;
    const char *meaning;
    struct fix fix;
} ANSWERS[] = {
    {34,
     "driver-stub",
     "it is a stub for linking",
     {.summary = "take its folder off the search path", .then = "restart"}},
    {100,
     "gpu-not-visible",
     "it sees no GPU",
     {.summary = "see whether `nvidia-smi -L` lists one, and what CUDA_VISIBLE_DEVICES says"}},
    {101,
     "gpu-not-visible",
     "a GPU that it was told to use is not valid",
     {.summary = "see that CUDA_VISIBLE_DEVICES names each GPU once, as `nvidia-smi -L` lists it"}},
    {802,
     "fabric-manager",
     "the system is not yet initialised",
     {.summary =
          "on a machine with NVSwitches, start the fabric manager of the driver's own version",
      .command = "sudo systemctl start nvidia-fabricmanager",
      .then = "restart",
      .needs_root = true}},
    {803,
     "driver-kernel-mismatch",
     "it does not fit the kernel module",
     {.summary = "reboot if the driver was upgraded; otherwise remove this copy of it",
      .then = "reboot",
      .needs_root = true}},
    {804,
     "compat-unsupported",
     "forward compatibility is not supported on this GPU",
     {.summary = "remove the cuda-compat package, so that the machine's own driver is found",
      .then = "restart",
      .needs_root = true}},
    {999,
     "driver-wedged",
     "an unknown error, which often follows a suspend or a crash of the GPU",
     {.summary = "stop all that uses the GPU and reload its memory module; if that fails, reboot",
      .command = "sudo rmmod nvidia_uvm && sudo modprobe nvidia_uvm",
      .then = "restart",
      .needs_root = true}},
};
static const struct answer OTHER_ANSWER = {
    .code = "driver-wedged",
    .fix = {.summary = "see whether `nvidia-smi` works, and look for `NVRM` and `Xid` in `dmesg`"}};

const struct probe *driver_probe(const struct rule_context *context)
{
    const struct library *driver = process_library(context->process, "driver");
    return library_is_loaded(driver)
               ? host_probe_of(context->host, driver->path, context->process->environment)
               : NULL;
}

// Where the files have already shown a cause, the driver's answer is only more evidence for it.
static struct finding *known_cause(const struct rule_context *context, const struct answer *answer)
{
    bool is_vague = answer->status == 100 || answer->status == 803 || answer == &OTHER_ANSWER;
    VEC_EACH (finding, context->findings) {
        const char *code = (*finding)->code;
        bool stops_the_driver =
            text_equal(code, "container-no-gpu") || text_equal(code, "compat-unsupported") ||
            text_equal(code, "driver-missing") || text_equal(code, "driver-kernel-mismatch");
        if (text_equal(code, answer->code) ||
            (is_vague && stops_the_driver &&
             !((*finding)->is_about_absence && answer->status == 803)))
            return *finding;
    }
    return NULL;
}

static void report_answer(struct rule_context *context, int status)
{
    const struct answer *answer = &OTHER_ANSWER;
    for (size_t i = 0; i < COUNT_OF(ANSWERS); i++)
        answer = ANSWERS[i].status == status ? &ANSWERS[i] : answer;
    const char *said =
        RULE_TEXT(context, "the driver fails to start with error %d%s%s", status,
                  answer->meaning ? ": " : "", answer->meaning ? answer->meaning : "");
    struct finding *finding = known_cause(context, answer);
    if (finding) {
        finding->severity = SEVERITY_ERROR;
        add_evidence(context, finding, "%s", said);
        return;
    }
    bool is_compat = status == 803 && context->driver.is_compat;
    finding = add_finding(context, is_compat ? "compat-unsupported" : answer->code, SEVERITY_ERROR,
                          "%s", said);
    finding->is_probed = true;
    add_library_evidence(context, finding, context->driver.library);
    if (status == 34 || status == 804 || is_compat)
        add_fix(context, finding, advise_dropping(context, context->driver.library));
    add_fix(context, finding, answer->fix);
}

void judge_probe(struct rule_context *context)
{
    const struct probe *probe = context->driver.probe;
    if (!probe || probe_succeeded(probe))
        return;
    if (probe->end == PROBE_ANSWERED) {
        report_answer(context, probe->status);
        return;
    }
    if (probe->problem) {
        add_doubt(context, probe->driver,
                  RULE_TEXT(context, "the probe failed: %s", probe->problem));
        context->is_undecided = true;
        return;
    }
    // Many GPUs without the persistence daemon are slow to start, so silence proves nothing.
    struct finding *finding =
        probe->end == PROBE_CRASHED
            ? add_finding(context, "driver-wedged", SEVERITY_ERROR,
                          "the driver crashes the process that starts it")
            : add_finding(context, "driver-wedged", SEVERITY_WARNING,
                          "the driver did not answer within %d seconds", PROBE_SECONDS);
    finding->is_probed = true;
    add_library_evidence(context, finding, context->driver.library);
    add_fix(context, finding, OTHER_ANSWER.fix);
}

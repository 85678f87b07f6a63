// What the real driver answered to cuInit(). The numbers and their meanings are cuda.h's.
#include "rules/advice.h"
#include "rules/rules.h"

static const struct answer {
    int status;
    const char *code;
    const char *meaning;
    const char *cure;
} ANSWERS[] = {
    {34, "driver-stub", "it is a stub for linking", "drop-stubs"},
    {100, "gpu-not-visible", "it sees no GPU", "list-gpus"},
    {101, "gpu-not-visible", "a GPU that it was told to use is not valid", "name-gpus-once"},
    {802, "fabric-manager", "the system is not yet initialised", "start-fabric-manager"},
    {803, "driver-kernel-mismatch", "it does not fit the kernel module", "reboot"},
    {804, "compat-unsupported", "forward compatibility is not supported on this GPU",
     "drop-compat"},
    {999, "driver-wedged", "an unknown error, which often follows a suspend or a crash of the GPU",
     "reload-memory-module"},
};
static const struct answer OTHER_ANSWER = {.code = "driver-wedged", .cure = "read-dmesg"};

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
        const char *code = (*finding)->key.code;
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
    finding = add_finding(context,
                          KEY(is_compat ? "compat-unsupported" : answer->code,
                              context->driver.library->path, RULE_TEXT(context, "%d", status)),
                          SEVERITY_ERROR, "%s", said);
    finding->is_probed = true;
    add_library_evidence(context, finding, context->driver.library);
    if (status == 34 || status == 804 || is_compat)
        add_fix(context, finding, advise_dropping(context, context->driver.library));
    add_fix(context, finding,
            CURE(context, answer->cure, "why", "if the driver was upgraded since it started"));
    if (status == 803 && !is_compat)
        add_fix(context, finding,
                CURE(context, "remove-stray-driver", "file", context->driver.library->path));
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
        add_vital_doubt(context, probe->driver,
                        RULE_TEXT(context, "the probe failed: %s", probe->problem));
        return;
    }
    // Many GPUs without the persistence daemon are slow to start, so silence proves nothing.
    struct finding *finding =
        probe->end == PROBE_CRASHED
            ? add_finding(context, KEY("driver-wedged", probe->driver, "crash"), SEVERITY_ERROR,
                          "the driver crashes the process that starts it")
            : add_finding(context, KEY("driver-wedged", probe->driver, "timeout"), SEVERITY_WARNING,
                          "the driver did not answer within %d seconds", PROBE_SECONDS);
    finding->is_probed = true;
    add_library_evidence(context, finding, context->driver.library);
    add_fix(context, finding, CURE(context, OTHER_ANSWER.cure));
}

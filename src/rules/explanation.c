#include "rules/explanation.h"

#include "explain/account.h"
#include "rules/symptoms.h"

// People paste these beside an error, and whoever answers would repeat them.
static const char *const CIRCUMSTANCES[][2] = {
    {"driver", "driver {driver}[, which runs CUDA up to {machine_cuda}]"},
    {"the_gpu", "the {the_gpu}"},
    {"gpu_cc", "compute capability {gpu_cc}"},
    {"torch", "torch {torch}"},
    {"torchvision", "torchvision {torchvision}"},
    {"nvcc", "nvcc {nvcc}"},
};

static void note_circumstances(struct trial *trial, const struct testimony *testimony,
                               struct finding *finding)
{
    text_list shown = {0};
    for (size_t i = 0; i < COUNT_OF(CIRCUMSTANCES); i++) {
        const char *text = fill_in(trial->arena, testimony, NULL, CIRCUMSTANCES[i][1]);
        if (text &&
            !text_contains(finding->message, testimony_fact(testimony, CIRCUMSTANCES[i][0])))
            VEC_PUSH(trial->arena, shown, text);
    }
    if (shown.count)
        trial_note(trial, finding, "the log shows %s", text_join(trial->arena, shown, "; "));
}

// Which package exists for a machine cannot be told from its log.
static void keep_plain_fixes(struct finding *finding)
{
    fix_list all = finding->fixes;
    finding->fixes.count = 0;
    VEC_EACH (fix, all) {
        if (fix->wish.kind != WISH_COMPAT)
            finding->fixes.items[finding->fixes.count++] = *fix;
    }
}

// A harmless message explains no failure, and neither does one that only says that a call failed.
static const char *unexplained_failure(const struct testimony *testimony, finding_list findings)
{
    const char *failure = testimony->failure;
    VEC_EACH (each, findings) {
        const struct finding *finding = *each;
        bool is_open = finding->symptom && text_equal(finding->symptom->stage, "open");
        if (finding->severity == SEVERITY_ERROR ||
            (!is_open && text_equal(finding->code, "other-problem")))
            return NULL;
        if (is_open && finding->quotes.count && (!failure || failure == testimony->failure))
            failure = finding->quotes.items[0];
    }
    return failure;
}

void explain_log(struct arena *arena, struct testimony *testimony, const struct host *assumed,
                 struct diagnosis *diagnosis)
{
    *diagnosis = (struct diagnosis){.logged_names = testimony->names};
    struct examination *examination = &diagnosis->examination;
    give_account(arena, testimony, assumed, examination);
    VEC_PUSH(arena, diagnosis->outcomes, judge(arena, examination, examination->processes.items));
    struct outcome *outcome = diagnosis->outcomes.items;
    judge_symptoms(&outcome->trial, testimony);
    diagnosis->findings = outcome->trial.findings;
    VEC_EACH (finding, diagnosis->findings)
        keep_plain_fixes(*finding);
    diagnosis->unchecked = examination->doubts;
    const char *failure = unexplained_failure(testimony, diagnosis->findings);
    if (failure)
        doubt_add_vital(arena, &diagnosis->unchecked, "the log",
                        text_format(arena, "%sit shows a failure that cudawhy cannot explain: %s",
                                    diagnosis->findings.count ? "" : "it is not recognised, and ",
                                    failure));
    else if (!diagnosis->findings.count)
        doubt_add(arena, &diagnosis->unchecked, "the log",
                  "it is not recognised: it holds no message of a CUDA fault that cudawhy knows");
    outcome->trial.is_undecided =
        !diagnosis->findings.count || doubts_are_vital(diagnosis->unchecked);
    diagnosis->verdict = outcome->verdict = verdict_of(&outcome->trial);
    if (diagnosis_has_faults(diagnosis))
        note_circumstances(&outcome->trial, testimony, diagnosis->findings.items[0]);
    diagnosis->driver = testimony_version(testimony, "driver");
    diagnosis->driver_cuda = testimony_version(testimony, "machine_cuda");
    if (!version_known(diagnosis->driver_cuda))
        diagnosis->driver_cuda = testimony_version(testimony, "told_cuda");
}

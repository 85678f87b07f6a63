#include "rules/diagnosis.h"

#include "knowledge/drivers.h"
#include "rules/rules.h"
#include "stack/python/conda.h"

static void (*const RULES[])(struct trial *trial) = {
    see_gpus,
    see_driver,
    judge_driver_file,
    judge_cudnn,
    judge_driver_age,
    judge_extensions,
    judge_missing_libraries,
    judge_symbols,
    judge_framework_demands,
    judge_driver_support,
    judge_device_code,
    judge_library_support,
    judge_host,
    judge_labels,
};
// A process without CUDA can still fail to load.
static void (*const LOADER_RULES[])(struct trial *trial) = {judge_extensions,
                                                            judge_missing_libraries, judge_symbols};

// The toolkit is only for compiling here, so it can never break a framework that runs.
static void judge_toolkit(struct trial *trial, const struct toolkit *toolkit)
{
    if (trial->process->is_machine ||
        !version_below(trial->driver.cuda, version_cut(toolkit->version, 1)))
        return;
    struct finding *finding = trial_report(
        trial, "toolkit-mismatch", SEVERITY_NOTE,
        "what the toolkit in `%s` builds will not run on this driver", toolkit->folder);
    trial_note(trial, finding,
               "it is CUDA %s and the driver runs CUDA up to %s; that matters only if you compile",
               toolkit->version.text, trial->driver.cuda.text);
}

static enum verdict verdict_of(const struct trial *trial)
{
    enum verdict verdict =
        trial->process->uses_cuda && !trial->is_undecided ? VERDICT_OK : VERDICT_UNKNOWN;
    VEC_EACH (finding, trial->findings) {
        if ((*finding)->severity == SEVERITY_ERROR)
            return VERDICT_BROKEN;
        if ((*finding)->severity == SEVERITY_WARNING)
            verdict = VERDICT_WARNING;
    }
    return verdict;
}

static struct outcome judge(struct arena *arena, const struct examination *examination,
                            const struct process *process)
{
    struct trial trial = {.is_undecided = process->is_incomplete,
                          .arena = arena,
                          .host = &examination->host,
                          .process = process};
    for (size_t i = 0; i < (process->uses_cuda ? COUNT_OF(RULES) : COUNT_OF(LOADER_RULES)); i++)
        (process->uses_cuda ? RULES : LOADER_RULES)[i](&trial);
    bool beside_cuda = false;
    VEC_EACH (other, examination->processes)
        beside_cuda |= other->uses_cuda && !other->is_machine;
    judge_cpu_only(&trial, beside_cuda);
    judge_toolkit(&trial, &examination->toolkit);
    if (!process->uses_cuda && !process->builds.count)
        trial_doubt(&trial, process->program, "it uses no CUDA that its files show");
    return (struct outcome){trial, verdict_of(&trial)};
}

static enum verdict overall_verdict(const struct diagnosis *diagnosis)
{
    bool judged = false;
    enum verdict worst = VERDICT_OK;
    VEC_EACH (outcome, diagnosis->outcomes) {
        if (!outcome->trial.process->uses_cuda && !outcome->trial.is_undecided &&
            outcome->verdict == VERDICT_UNKNOWN)
            continue;
        judged = true;
        worst = outcome->verdict > worst ? outcome->verdict : worst;
    }
    return judged ? worst : VERDICT_UNKNOWN;
}

static void order_findings(struct arena *arena, struct diagnosis *diagnosis)
{
    for (int rank = 0; rank <= 2 * SEVERITY_NOTE; rank++) {
        VEC_EACH (outcome, diagnosis->outcomes) {
            VEC_EACH (finding, outcome->trial.findings) {
                if (2 * (int)(*finding)->severity + (*finding)->is_about_absence == rank)
                    VEC_PUSH(arena, diagnosis->findings, *finding);
            }
        }
    }
}

static void collect_unused(struct arena *arena, struct diagnosis *diagnosis)
{
    struct map settled = {0};
    VEC_EACH (process, diagnosis->examination.processes) {
        VEC_EACH (library, process->libraries) {
            if (library->path)
                map_put(arena, &settled, library->path, library);
        }
    }
    VEC_EACH (process, diagnosis->examination.processes) {
        VEC_EACH (library, process->libraries) {
            VEC_EACH (copy, library->copies) {
                if (!map_get(&settled, copy->path))
                    VEC_PUSH(arena, diagnosis->unused, copy);
                map_put(arena, &settled, copy->path, copy);
            }
        }
    }
}

static void add_doubts(struct arena *arena, doubt_list *all, doubt_list doubts)
{
    VEC_EACH (doubt, doubts)
        doubt_add(arena, all, doubt->what, doubt->reason);
}

static void settle_host_driver(struct diagnosis *diagnosis)
{
    const struct host *host = &diagnosis->examination.host;
    diagnosis->driver = version_known(host->assumed_driver) ? host->assumed_driver : host->module;
    struct cuda_support support = host->kind == HOST_LINUX ? driver_cuda(diagnosis->driver)
                                                           : windows_driver_cuda(diagnosis->driver);
    if (support.certain)
        diagnosis->driver_cuda = support.cuda;
    VEC_EACH (outcome, diagnosis->outcomes) {
        const struct driver *driver = &outcome->trial.driver;
        if (!version_known(driver->cuda) || driver->cuda_is_lower_bound || driver->is_compat ||
            version_differs(driver->version, diagnosis->driver))
            continue;
        diagnosis->driver = version_known(diagnosis->driver) ? diagnosis->driver : driver->version;
        diagnosis->driver_cuda = driver->cuda;
    }
}

// Libraries that one framework leaves loaded can serve another, and people do rely on that.
static void soften_if_another_import_helps(const struct world *world,
                                           const struct question *question,
                                           const struct examination *examination,
                                           struct outcome *outcome)
{
    struct trial *trial = &outcome->trial;
    VEC_EACH (other, examination->processes) {
        if (outcome->verdict != VERDICT_BROKEN || other == trial->process || !other->builds.count ||
            !trial->process->builds.count)
            continue;
        const char *order[] = {other->id, trial->process->id};
        struct examination *together = ARENA_NEW(world->arena, struct examination);
        if (examine(world, &(struct question){question->target, {order, 2, 2}}, together) ||
            judge(world->arena, together, together->processes.items).verdict == VERDICT_BROKEN)
            continue;
        VEC_EACH (finding, trial->findings) {
            if ((*finding)->severity == SEVERITY_ERROR) {
                (*finding)->severity = SEVERITY_WARNING;
                trial_note(trial, *finding, "`import %s` fails alone, and works after `import %s`",
                           order[1], order[0]);
            }
        }
        outcome->verdict = VERDICT_WARNING;
    }
}

// "It works in the terminal, but not in the notebook": a kernel is started without activation.
static void note_if_activation_helps(const struct world *world, const struct question *question,
                                     const struct examination *examination, struct outcome *outcome)
{
    struct trial *trial = &outcome->trial;
    const char *prefix = examination->inactive_conda;
    if (outcome->verdict != VERDICT_BROKEN || !prefix || !trial->process->builds.count)
        return;
    struct world activated = *world;
    activated.environment = conda_activate(world, prefix);
    struct examination *again = ARENA_NEW(world->arena, struct examination);
    struct question same = {question->target, text_words(world->arena, trial->process->id, ",")};
    if (examine(&activated, &same, again) ||
        judge(world->arena, again, again->processes.items).verdict == VERDICT_BROKEN)
        return;
    struct finding **first = trial->findings.items;
    while ((*first)->severity != SEVERITY_ERROR)
        first++;
    trial_note(trial, *first, "it works once `%s` is activated, which sets variables%s", prefix,
               examination->is_kernel ? "; Jupyter starts a kernel without activating it" : "");
    trial_advise(trial, *first,
                 (struct fix){.summary = examination->is_kernel
                                             ? "start Jupyter from the activated environment"
                                             : "activate the environment",
                              .command = text_format(world->arena, "conda activate %s",
                                                     text_shell_word(world->arena, prefix)),
                              .then = "restart"});
}

const char *diagnose(const struct world *world, const struct question *question,
                     struct diagnosis *diagnosis)
{
    struct arena *arena = world->arena;
    *diagnosis = (struct diagnosis){0};
    const char *error = examine(world, question, &diagnosis->examination);
    if (error)
        return error;
    add_doubts(arena, &diagnosis->unchecked, diagnosis->examination.doubts);
    VEC_EACH (process, diagnosis->examination.processes) {
        struct outcome outcome = judge(arena, &diagnosis->examination, process);
        note_if_activation_helps(world, question, &diagnosis->examination, &outcome);
        soften_if_another_import_helps(world, question, &diagnosis->examination, &outcome);
        VEC_PUSH(arena, diagnosis->outcomes, outcome);
        add_doubts(arena, &diagnosis->unchecked, process->doubts);
        add_doubts(arena, &diagnosis->unchecked, outcome.trial.doubts);
    }
    diagnosis->verdict = overall_verdict(diagnosis);
    order_findings(arena, diagnosis);
    collect_unused(arena, diagnosis);
    settle_host_driver(diagnosis);
    return NULL;
}

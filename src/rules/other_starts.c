// "It works in the terminal but not in the notebook", "it works if I import torch first": the same
// files, started another way.
#include "base/path.h"
#include "rules/advice.h"
#include "rules/outcome.h"
#include "stack/python/conda.h"

enum { MAX_PAIRS = 1000 };

// A machine without a GPU breaks every start alike, so that is left out of the comparison.
static struct finding *first_fault(const struct trial *trial)
{
    VEC_EACH (finding, trial->findings) {
        if ((*finding)->severity == SEVERITY_ERROR && !(*finding)->is_about_absence)
            return *finding;
    }
    return NULL;
}

// Returns whether it could be examined.
static bool retry(const struct world *world, const char *target, const char *imports,
                  struct finding **fault)
{
    struct examination *again = ARENA_NEW(world->arena, struct examination);
    if (examine(world,
                &(struct question){target, .imports = text_words(world->arena, imports, ",")},
                again) ||
        !again->processes.count || !again->processes.items[0].builds.count)
        return false;
    struct outcome outcome = judge(world->arena, again, again->processes.items);
    *fault = first_fault(&outcome.trial);
    return true;
}

static bool works(const struct world *world, const char *target, const char *imports)
{
    struct finding *fault = NULL;
    return retry(world, target, imports, &fault) && !fault;
}

// Whether `first` leaves a library loaded that `second` would get from elsewhere, or not at all.
static bool gets_in_first(const struct process *first, const struct process *second)
{
    if (first == second || !first->builds.count || first->is_incidental ||
        first->builds.items[0].is_implied)
        return false;
    VEC_EACH (wanted, second->libraries) {
        if (!wanted->identity.component && !text_equal(wanted->stem, "libstdc++") &&
            library_is_loaded(wanted))
            continue;
        VEC_EACH (left, first->libraries) {
            bool has_same_name =
                (wanted->system == SYSTEM_WINDOWS ? text_equal_any_case : text_equal)(
                    path_name(left->name), path_name(wanted->name)) ||
                (!wanted->path && text_equal(left->stem, wanted->stem));
            if (has_same_name && left->path && !text_equal(left->path, wanted->path))
                return true;
        }
    }
    return false;
}

static struct fix advise_import(const struct trial *trial, const char *module)
{
    return (struct fix){TRIAL_TEXT(trial, "import `%s` first", module),
                        {.first_import = module},
                        .effort = EFFORT_REORDER,
                        .then = "restart"};
}

static void try_after(const struct world *world, const char *target, const struct process *other,
                      struct outcome *outcome)
{
    struct trial *trial = &outcome->trial;
    const char *own = trial->process->id;
    struct finding *fault = NULL;
    if (!retry(world, target, TRIAL_TEXT(trial, "%s,%s", other->id, own), &fault))
        return;
    if (first_fault(trial) && !fault) {
        for (struct finding *cured; (cured = first_fault(trial));) {
            cured->severity = SEVERITY_WARNING;
            trial_note(trial, cured, "`import %s` fails alone, and works after `import %s`", own,
                       other->id);
            trial_advise(trial, cured, advise_import(trial, other->id));
        }
        outcome->verdict = verdict_of(trial);
        outcome->needs_another = true;
    } else if (fault && outcome->verdict != VERDICT_WARNING && !first_fault(trial)) {
        struct finding *finding =
            trial_report(trial, fault->code, SEVERITY_NOTE,
                         "`import %s` works alone, and fails after `import %s`", own, other->id);
        trial_note(trial, finding, "%s", fault->message);
        trial_note(trial, finding, "for the details, add --import %s,%s", other->id, own);
    }
}

static void try_reordering(const struct world *world, const struct question *question,
                           struct trial *trial)
{
    text_list imports = question->imports;
    for (size_t moved = 1; moved < imports.count && first_fault(trial); moved++) {
        text_list order = {0};
        VEC_PUSH(world->arena, order, imports.items[moved]);
        VEC_EACH (module, imports)
            text_list_add_once(world->arena, &order, *module);
        if (works(world, question->target, text_join(world->arena, order, ","))) {
            trial_advise(trial, first_fault(trial), advise_import(trial, order.items[0]));
            return;
        }
    }
}

static void try_activating(struct world world, const char *target,
                           const struct examination *examination, struct trial *trial)
{
    const char *prefix = examination->inactive_conda;
    world.environment = conda_activate(&world, prefix);
    if (!works(&world, target, trial->process->id))
        return;
    trial_note(trial, first_fault(trial), "it works once `%s` is activated, which sets variables%s",
               prefix,
               examination->kernel ? "; Jupyter starts a kernel without activating it" : "");
    trial_advise(trial, first_fault(trial),
                 (struct fix){.summary = examination->kernel
                                             ? "start Jupyter from the activated environment"
                                             : "activate the environment",
                              .change = {.activates = prefix},
                              .effort = EFFORT_DROP,
                              .then = "restart"});
}

static void try_without_user_site(struct world world, const char *target, struct trial *trial)
{
    const char *site = trial->process->user_site;
    world.environment = environment_with(world.arena, world.environment, "PYTHONNOUSERSITE", "1");
    if (!works(&world, target, trial->process->id))
        return;
    trial_note(
        trial, first_fault(trial),
        "it works without the user site, `%s`, which comes before the environment's own packages",
        site);
    trial_advise(trial, first_fault(trial),
                 advise_variable(trial, "leave the user site out", "PYTHONNOUSERSITE", "1"));
}

// A kernel's own variables are all that sets it apart from its Python in this shell.
static void try_without_kernel(const struct world *world, struct trial *trial)
{
    if (works(world, trial->process->program, trial->process->id))
        trial_note(trial, first_fault(trial),
                   "the same Python works from this shell, without the `env` of `kernel.json`");
}

void try_other_starts(const struct world *world, const struct question *question,
                      const struct examination *examination, outcome_list outcomes,
                      struct outcome *outcome, size_t *pairs_tried)
{
    struct trial *trial = &outcome->trial;
    const struct process *process = trial->process;
    if (!process->builds.count || process->observation || process->is_incidental)
        return;
    if (first_fault(trial) && examination->inactive_conda)
        try_activating(*world, question->target, examination, trial);
    if (first_fault(trial) && process->user_site)
        try_without_user_site(*world, question->target, trial);
    if (first_fault(trial) && examination->kernel)
        try_without_kernel(world, trial);
    try_reordering(world, question, trial);
    VEC_EACH (other, outcomes) {
        bool works_alone = !first_fault(&other->trial) && !other->needs_another;
        if (!works_alone || process->builds.items[0].is_implied ||
            !gets_in_first(other->trial.process, process))
            continue;
        if (++*pairs_tried > MAX_PAIRS) {
            trial_doubt(trial, "the order of imports",
                        TRIAL_TEXT(trial, "only %d pairs of packages were tried", MAX_PAIRS));
            return;
        }
        try_after(world, question->target, other->trial.process, outcome);
    }
}

#include "diagnose/other_starts.h"

#include "base/path.h"
#include "rules/advice.h"

enum { MAX_PAIRS = 1000 };

// A machine without a GPU breaks every start alike, so that is left out of the comparison.
static struct finding *first_fault(const struct rule_context *context)
{
    VEC_EACH (finding, context->findings) {
        if ((*finding)->severity == SEVERITY_ERROR && !(*finding)->is_about_absence)
            return *finding;
    }
    return NULL;
}

// Returns the rules' findings for those imports after the change, or NULL if they cannot be judged.
static const struct rule_context *retry(struct prover *prover, struct change change,
                                        const char *imports)
{
    const struct diagnosis *after = diagnose_imports(prover, &change, imports);
    const struct rule_context *context = after ? &after->outcomes.items[0].context : NULL;
    return context && context->process->builds.count ? context : NULL;
}

static bool works(struct prover *prover, struct change change, const char *imports)
{
    const struct rule_context *after = retry(prover, change, imports);
    return after && !first_fault(after);
}

// Whether `first` leaves a library loaded that `second` would get from elsewhere, or not at all.
static bool gets_in_first(const struct process *first, const struct process *second)
{
    if (first == second || second->is_program || !first->builds.count || first->is_incidental ||
        (first->builds.items[0].is_implied && !first->is_program))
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

static struct fix advise_import(const struct rule_context *context, const char *module)
{
    struct fix fix = CURE(context, "import-first", "module", module);
    fix.change.first_import = module;
    return fix;
}

static void try_after(struct prover *prover, const struct process *other, struct outcome *outcome)
{
    struct rule_context *context = &outcome->context;
    const char *own = context->process->id;
    const struct rule_context *after =
        retry(prover, (struct change){0}, RULE_TEXT(context, "%s,%s", other->id, own));
    if (!after)
        return;
    const struct finding *fault = first_fault(after);
    // An optional import is made after those that the program always makes.
    for (struct finding *cured; other->is_program && !fault && (cured = first_fault(context));) {
        cured->severity = SEVERITY_NOTE;
        add_evidence(context, cured, "it works after the other imports of `%s`", other->id);
        outcome->verdict = verdict_of(context);
    }
    if (other->is_program)
        return;
    if (first_fault(context) && !fault) {
        for (struct finding *cured; (cured = first_fault(context));) {
            cured->severity = SEVERITY_WARNING;
            add_evidence(context, cured, "`import %s` fails alone, and works after `import %s`",
                         own, other->id);
            add_fix(context, cured, advise_import(context, other->id));
        }
        outcome->verdict = verdict_of(context);
        outcome->needs_another = true;
    } else if (fault && outcome->verdict != VERDICT_WARNING && !first_fault(context)) {
        struct finding *finding =
            add_finding(context, KEY(fault->key.code, own, other->id), SEVERITY_NOTE,
                        "`import %s` works alone, and fails after `import %s`", own, other->id);
        add_evidence(context, finding, "%s", fault->message);
        add_evidence(context, finding, "for the details, add --import %s,%s", other->id, own);
    }
}

static void try_reordering(struct prover *prover, struct rule_context *context)
{
    text_list imports = prover->question->imports;
    for (size_t moved = 1; moved < imports.count && first_fault(context); moved++) {
        text_list order = {0};
        VEC_PUSH(context->arena, order, imports.items[moved]);
        VEC_EACH (module, imports)
            text_list_add_once(context->arena, &order, *module);
        if (works(prover, (struct change){0}, text_join(context->arena, order, ","))) {
            add_fix(context, first_fault(context), advise_import(context, order.items[0]));
            return;
        }
    }
}

static void try_activating(struct prover *prover, struct rule_context *context)
{
    const struct examination *examination = &prover->before->examination;
    struct fix fix = CURE(context, examination->kernel ? "activate-for-jupyter" : "activate");
    fix.change.activates = examination->inactive_conda;
    if (!works(prover, fix.change, context->process->id))
        return;
    add_evidence(context, first_fault(context),
                 "it works once `%s` is activated, which sets variables%s",
                 examination->inactive_conda,
                 examination->kernel ? "; Jupyter starts a kernel without activating it" : "");
    add_fix(context, first_fault(context), fix);
}

static void try_without_user_site(struct prover *prover, struct rule_context *context)
{
    struct fix fix =
        advise_variable(context, CURE_TEXT(context, "skip-user-site"), "PYTHONNOUSERSITE", "1");
    if (!works(prover, fix.change, context->process->id))
        return;
    add_evidence(
        context, first_fault(context),
        "it works without the user site, `%s`, which comes before the environment's own packages",
        context->process->user_site);
    add_fix(context, first_fault(context), fix);
}

// A kernel's own variables are all that sets it apart from its Python in this shell.
static void try_without_kernel(struct prover *prover, struct rule_context *context)
{
    if (works(prover, (struct change){.interpreter = context->process->program},
              context->process->id))
        add_evidence(context, first_fault(context),
                     "the same Python works from this shell, without the `env` of `kernel.json`");
}

static void try_starts_of(struct prover *prover, struct outcome *outcome, size_t *pairs_tried)
{
    const struct examination *examination = &prover->before->examination;
    struct rule_context *context = &outcome->context;
    const struct process *process = context->process;
    if (first_fault(context) && examination->inactive_conda)
        try_activating(prover, context);
    if (first_fault(context) && process->user_site)
        try_without_user_site(prover, context);
    if (first_fault(context) && examination->kernel)
        try_without_kernel(prover, context);
    try_reordering(prover, context);

    VEC_EACH (other, prover->before->outcomes) {
        bool works_alone = !first_fault(&other->context) && !other->needs_another;
        if (!works_alone || process->builds.items[0].is_implied ||
            !gets_in_first(other->context.process, process))
            continue;
        if (++*pairs_tried > MAX_PAIRS) {
            add_doubt(context, "the order of imports",
                      RULE_TEXT(context, "only %d pairs of packages were tried", MAX_PAIRS));
            return;
        }
        try_after(prover, other->context.process, outcome);
    }
}

void try_other_starts(struct prover *prover, struct diagnosis *diagnosis)
{
    size_t pairs_tried = 0;
    VEC_EACH (outcome, diagnosis->outcomes) {
        const struct process *process = outcome->context.process;
        if (process->builds.count && !process->observation && !process->is_incidental)
            try_starts_of(prover, outcome, &pairs_tried);
    }
}

#include "fix/fixes.h"

#include "fix/candidates.h"
#include "fix/packages.h"
#include "fix/plan.h"

enum { MAX_TRIES = 6, MAX_PROVEN = 2 };

static bool can_be_tried(const struct outcome *outcome, const struct finding *finding)
{
    return !outcome->context.process->observation && !outcome->is_set_aside && !finding->is_probed;
}

// A process that loads no driver has not been shown the machine, and its fix must fit that too.
static struct rule_context with_machine(const struct diagnosis *diagnosis,
                                        struct rule_context context)
{
    if (!version_known(context.driver.cuda))
        context.driver.cuda = diagnosis->driver_cuda;
    if (!context.gpus.count) {
        VEC_EACH (gpu, context.host->gpus)
            VEC_PUSH(context.arena, context.gpus, (struct seen_gpu){.gpu = gpu});
    }
    return context;
}

static void find_fixes_for(struct prover *prover, struct outcome *outcome, struct finding *finding)
{
    struct arena *arena = prover->world->arena;
    fix_list candidates = candidates_for(prover->world, &outcome->context, finding);
    struct rule_context context = with_machine(prover->before, outcome->context);
    struct package_search search = {prover->world, prover->before, &context, .finding = finding};
    fix_list kept = {0};
    size_t tries = 0;
    size_t proven = 0;
    VEC_EACH (fix, candidates) {
        if (change_is_empty(&fix->change) || !can_be_tried(outcome, finding)) {
            if (choose_packages(&search, fix))
                VEC_PUSH(arena, kept, *fix);
            continue;
        }
        if (proven == MAX_PROVEN || (proven && fix->effort == EFFORT_PRELOAD) ||
            ++tries > MAX_TRIES)
            continue;
        if (prover_is_spent(prover) && !change_was_tried(prover, &fix->change)) {
            if (tries == 1)
                VEC_PUSH(arena, kept, *fix);
            continue;
        }
        enum proof proof = prove(prover, finding, &fix->change, &fix->faults_left);
        fix->is_proven = proof == PROOF_HOLDS;
        proven += fix->is_proven;
        search.is_fixed = proven;
        // Some changes only soften a warning, as a larger cache does a stall.
        if (proof >= PROOF_OPEN || (fix->only_softens && proof == PROOF_REFUTED))
            VEC_PUSH(arena, kept, *fix);
    }
    rank_fixes(kept);
    finding->fixes = kept;
}

void find_fixes(const struct world *world, const struct question *question,
                struct diagnosis *diagnosis)
{
    struct prover prover = {world, question, .before = diagnosis};
    VEC_EACH (finding, diagnosis->findings) {
        const struct share *share = diagnosis_share(diagnosis, (*finding)->process);
        for (size_t i = 0; share && i < share->outcomes.count; i++) {
            if (share->outcomes.items[i]->context.process->id == (*finding)->process)
                find_fixes_for(&prover, share->outcomes.items[i], *finding);
        }
    }
    if (diagnosis_has_faults(diagnosis) && !question->observations.count &&
        !world->host.probes.count)
        make_plan(&prover, diagnosis);
    VEC_EACH (finding, diagnosis->findings) {
        if (!(*finding)->fixes.count && is_fault(*finding) && !(*finding)->is_all)
            VEC_PUSH(world->arena, (*finding)->fixes,
                     (struct fix){.summary = "no change that was tried mends this; `cudawhy why "
                                             "LIBRARY` shows every copy that could be taken"});
    }
}

#include "fix/mend.h"

#include "fix/candidates.h"
#include "fix/packages.h"
#include "fix/plan.h"

enum { MAX_TRIES = 6, MAX_PROVEN = 2 };

static bool can_be_tried(const struct outcome *outcome, const struct finding *finding)
{
    return !outcome->trial.process->observation && !outcome->is_set_aside && !finding->is_probed;
}

// A process that loads no driver has not been shown the machine, and its fix must fit that too.
static struct trial with_machine(const struct diagnosis *diagnosis, struct trial trial)
{
    if (!version_known(trial.driver.cuda))
        trial.driver.cuda = diagnosis->driver_cuda;
    if (!trial.gpus.count) {
        VEC_EACH (gpu, trial.host->gpus)
            VEC_PUSH(trial.arena, trial.gpus, (struct seen_gpu){.gpu = gpu});
    }
    return trial;
}

static void mend_finding(struct prover *prover, struct outcome *outcome, struct finding *finding)
{
    struct arena *arena = prover->world->arena;
    fix_list candidates = candidates_for(prover->world, &outcome->trial, finding);
    struct trial trial = with_machine(prover->before, outcome->trial);
    struct order order = {prover->world, prover->before, &trial, .finding = finding};
    fix_list kept = {0};
    size_t tries = 0;
    size_t proven = 0;
    VEC_EACH (fix, candidates) {
        if (change_is_empty(&fix->change) || !can_be_tried(outcome, finding)) {
            if (grant_wish(&order, fix))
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
        order.is_mended = proven;
        // Some changes only soften a warning, as a larger cache does a stall.
        if (proof >= PROOF_OPEN || (fix->only_softens && proof == PROOF_REFUTED))
            VEC_PUSH(arena, kept, *fix);
    }
    rank_fixes(kept);
    finding->fixes = kept;
}

void mend(const struct world *world, const struct question *question, struct diagnosis *diagnosis)
{
    struct prover prover = {world, question, .before = diagnosis};
    VEC_EACH (finding, diagnosis->findings) {
        const struct share *share = diagnosis_share(diagnosis, (*finding)->process);
        for (size_t i = 0; share && i < share->outcomes.count; i++) {
            if (share->outcomes.items[i]->trial.process->id == (*finding)->process)
                mend_finding(&prover, share->outcomes.items[i], *finding);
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

// A change is proven if the diagnosis of the changed world has lost the finding, and has gained no
// error, warning or unchecked item in any process.
#pragma once

#include "rules/diagnosis.h"

struct prover {
    const struct world *world;
    const struct question *question;
    const struct diagnosis *before;
    struct map tried;    // diagnoses, by their change
    struct map balances; // of those against `before`, by their address
    size_t processes;    // simulated for them
};

// Each try is a diagnosis, and a check has to stay quick.
bool prover_is_spent(const struct prover *prover);

enum proof {
    PROOF_REFUTED, // the finding stays
    PROOF_HARMS,   // it goes, and another fault appears
    PROOF_OPEN,    // it goes, and something is left unchecked
    PROOF_HOLDS,
};

bool change_is_empty(const struct change *change);
// Equal for equal changes.
const char *change_key(struct arena *arena, const struct change *change);
// `first`, and then `second`.
struct change change_join(struct arena *arena, const struct change *first,
                          const struct change *second);

bool change_was_tried(const struct prover *prover, const struct change *change);
// NULL if the changed world cannot be examined. `process` is the one whose imports are reordered.
const struct diagnosis *diagnose_changed(struct prover *prover, const struct change *change,
                                         const char *process);
enum proof prove(struct prover *prover, const struct finding *finding, const struct change *change,
                 size_t *faults_left);

bool is_fault(const struct finding *finding);
bool diagnosis_has_finding(const struct diagnosis *diagnosis, const struct finding *finding);

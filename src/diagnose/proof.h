// A change is proven if the diagnosis of the changed world has lost the finding, and has gained no
// error, warning or unchecked item in any process.
#pragma once

#include "diagnose/diagnosis.h"

struct prover {
    const struct world *world;
    const struct question *question;
    const struct diagnosis *before;
    struct map tried;   // diagnoses, by their change
    struct map effects; // of those against `before`, by their address
    size_t processes;   // simulated for them
};

// Each try is a diagnosis, and a check has to stay quick.
bool prover_is_spent(const struct prover *prover);

enum proof {
    PROOF_REFUTED, // the finding stays
    PROOF_HARMS,   // it goes, and another fault appears
    PROOF_OPEN,    // it goes, and something is left unchecked
    PROOF_HOLDS,
};

bool change_was_tried(const struct prover *prover, const struct change *change);
// Diagnoses the changed world, with these comma-separated imports unless they are NULL. Returns
// NULL if it cannot be examined.
const struct diagnosis *diagnose_imports(struct prover *prover, const struct change *change,
                                         const char *imports);
// NULL if the changed world cannot be examined. `process` is the one whose imports are reordered.
const struct diagnosis *diagnose_changed(struct prover *prover, const struct change *change,
                                         const char *process);
enum proof prove(struct prover *prover, const struct finding *finding, const struct change *change,
                 size_t *faults_left);

bool diagnosis_has_finding(const struct diagnosis *diagnosis, const struct finding *finding);

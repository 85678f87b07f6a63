// One change for several faults, where no single fix mends them all.
#pragma once

#include "fix/proof.h"

// Gives each finding that the plan mends the plan as its first fix, if there is a proven one.
void make_plan(struct prover *prover, struct diagnosis *diagnosis);

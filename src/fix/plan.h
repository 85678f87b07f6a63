// One change for several faults, where no single fix fixes them all.
#pragma once

#include "diagnose/proof.h"

// Gives each finding that the plan fixes the plan as its first fix, if there is a proven one.
void make_plan(struct prover *prover, struct diagnosis *diagnosis);

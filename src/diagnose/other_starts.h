// "It works in the terminal but not in the notebook", or "it works if I import torch first": the
// same files, started another way.
#pragma once

#include "diagnose/proof.h"

// Tries other import orders, an activated conda environment and no user site, and adds what that
// shows to the findings of each process.
void try_other_starts(struct prover *prover, struct diagnosis *diagnosis);

// The other copies of the CUDA libraries that a process asks for, and why each is not the one.
#pragma once

#include "process/simulation.h"

void find_copies(struct simulation *simulation);

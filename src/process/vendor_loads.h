// The libraries that NVIDIA's own libraries open at run time, which no DT_NEEDED shows.
#pragma once

#include "process/simulation.h"

// Also decides whether the process uses CUDA at all.
void make_vendor_loads(struct simulation *simulation);

// The compilers and headers that a build from source would pick. None of them is run.
#pragma once

#include "model/toolchain.h"
#include "world/world.h"

// PyTorch's extension builder looks at CUDA_HOME before PATH; make and CMake look at PATH first.
void toolchain_read(const struct world *world, bool for_torch, struct toolchain *toolchain);
// From its bytes or, of a wrapper script, from the headers beside it.
struct version nvcc_version(const struct world *world, const char *path);
// The version that cuda.h defines; unknown if the file does not.
struct version cuda_header_version(const struct world *world, const char *path);

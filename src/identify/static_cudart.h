// The CUDA runtime that nvcc links into a program or library by default.
#pragma once

#include "identify/identity.h"

struct static_cudart {
    bool present;
    struct version version;
};

// Streams the file's constant data and, if a runtime is there, its host code.
struct static_cudart find_static_cudart(const struct specimen *specimen);

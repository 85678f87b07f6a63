// What a target requires of any machine, whatever this one has.
#pragma once

#include "diagnose/diagnosis.h"

typedef VEC(const struct library *) library_refs;

struct needs {
    enum system system; // whose drivers are meant
    bool uses_cuda;
    struct version cuda;       // that the driver must run
    struct version built_with; // the newest CUDA in it
    struct version driver;
    struct version driver_for_ptx;
    bool compiles_kernels; // at run time, so its files do not say which GPUs it serves
    text_list sass;
    text_list ptx;
    text_list native_gpus; // compute capabilities
    text_list ptx_gpus;
    text_list cudnn;      // in words, for each framework that has a demand
    library_refs brings;  // of NVIDIA's
    library_refs expects; // NVIDIA's and others that the machine must supply
    struct version glibc;
    struct version libstdcxx; // the highest GLIBCXX_ version; unknown if it brings its own
    bool needs_toolkit;
    bool needs_compiler;
    doubt_list unchecked; // about the target; those about this machine do not matter
};

void needs_of(const struct world *world, const struct diagnosis *diagnosis, struct needs *needs);

// NVIDIA's own bindings, `cuda.bindings`, on which cuda-core and nvmath-python stand. The import
// loads nothing; each library is opened through cuda-pathfinder at its first call.
#include "frameworks/pathfinder.h"

static void import_bindings(const struct import *import)
{
    struct build *build = import->build;
    import_read_package(import, "cuda_bindings", NULL);
    import->simulation->process.uses_cuda = build->compiles_its_kernels = build->needs_few = true;
    build->cuda = version_cut(build->version, 1); // it is numbered as its CUDA
}

static void use_bindings(const struct import *import)
{
    // The driver alone is enough for many of its users.
    if (import_find_on_path(import, "cuda/pathfinder"))
        pathfinder_load(import, "libnvrtc", LOAD_OPTIONAL);
}

const struct framework CUDA_PYTHON = {"cuda",
                                      "cuda-python",
                                      import_bindings,
                                      use_bindings,
                                      .sign = "bindings/__init__.py",
                                      .is_incidental = framework_is_always_incidental,
                                      .newest = "13.5",
                                      .rank = -1};

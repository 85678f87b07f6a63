// Taichi compiles its kernels to PTX by itself, and needs nothing of CUDA but the driver. It opens
// that by the name without a version, and else runs on the CPU (taichi/rhi/cuda/cuda_driver.cpp).
#include "frameworks/framework.h"

static void import_taichi(const struct import *import)
{
    const char *path = import_find(import, "_lib/core/taichi_python*.so");
    import_read_package(import, "taichi", NULL);
    if (!path) {
        import_give_up(import, "extension module `taichi_python`");
        return;
    }
    import->simulation->process.uses_cuda = import->build->compiles_its_kernels = true;
    struct object *core = import_open(import, path, 0);
    struct loader *loader = &import->simulation->loader;
    if (!core || loader_try_open(loader, core, "libcuda.so", 0, LOAD_AT_USE))
        return;
    // Only a machine that has the driver can lack the link to it.
    if (loader_open(loader, core, "libcuda.so.1", 0, LOAD_AT_USE))
        import_lacks(
            import,
            (struct lack){LACKS_LIBRARY, "`libcuda.so`",
                          "it opens the driver by that name, and runs on the CPU if there is only "
                          "`libcuda.so.1`",
                          "make-link", .name = "libcuda.so"});
}

const struct framework TAICHI = {"taichi",
                                 "Taichi",
                                 import_taichi,
                                 .newest = "1.7",
                                 .is_only_for_linux = true,
                                 .is_incidental = framework_is_always_incidental};

// Numba compiles its kernels with NVVM. Its own CUDA target, and the `numba-cuda` package that
// takes that over, open the driver by a name without a version first (cudadrv/driver.py).
#include "base/path.h"
#include "frameworks/pathfinder.h"

static const char DRIVERS[] = "libcuda.so libcuda.so.1 /usr/lib/libcuda.so /usr/lib/libcuda.so.1 "
                              "/usr/lib64/libcuda.so /usr/lib64/libcuda.so.1";

static const char *read_target(const struct import *import, const char *name)
{
    struct arena *arena = import->simulation->world->arena;
    const char *separate = import_find_on_path(import, "numba_cuda/numba/cuda");
    return import_read(import, path_join(arena, separate ? separate : "cuda", name));
}

static void import_numba(const struct import *import)
{
    import_read_package(import, "numba", NULL);
    if (read_target(import, "cuda_paths.py"))
        import->simulation->process.uses_cuda = import->build->compiles_its_kernels = true;
    else
        import->build->is_cpu_only = import->build->cpu_is_usual = true;
}

static const char *highest(const struct world *world, const char *root, const char *pattern)
{
    text_list files = tree_glob(world->tree, world_path(world, root), pattern);
    return files.count ? files.items[files.count - 1] : NULL;
}

// The first root that is set decides, whether or not it has the libraries (cuda_paths.py).
static void open_toolkit(const struct import *import, const char *paths_py)
{
    const struct world *world = import->simulation->world;
    const char *prefix = import->python->venv ? import->python->venv : import->python->prefix;
    const char *home = world_variable(world, "CUDA_HOME");
    home = home ? home : world_variable(world, "CUDA_PATH");
    home = home ? home : "/usr/local/cuda";
    const char *nvvm = NULL;
    if (tree_exists(world->tree, path_join(world->arena, prefix, "conda-meta"))) {
        nvvm = highest(world, prefix, "lib/libnvvm.so*");
        nvvm = nvvm ? nvvm : highest(world, prefix, "nvvm/lib64/libnvvm.so*");
    }
    const char *runtime = nvvm ? highest(world, prefix, "lib/libcudart.so*")
                               : highest(world, home, "lib64/libcudart.so*");
    const char *wheel = import_find_on_path(import, "nvidia/cuda_nvcc");
    if (!nvvm && wheel && text_contains(paths_py, "_get_nvvm_wheel"))
        nvvm = highest(world, wheel, "nvvm/lib64/libnvvm.so*");
    nvvm = nvvm ? nvvm : highest(world, home, "nvvm/lib64/libnvvm.so*");
    struct loader *loader = &import->simulation->loader;
    loader_open(loader, import->ctypes, nvvm ? nvvm : "libnvvm.so", 0, LOAD_AT_USE);
    // Numba's own target learns from the runtime's version which GPUs it may compile for.
    if (!import_find_on_path(import, "numba_cuda"))
        loader_open(loader, import->ctypes, runtime ? runtime : "libcudart.so", 0, LOAD_AT_USE);
}

static void use_numba(const struct import *import)
{
    const struct world *world = import->simulation->world;
    if (import->build->is_cpu_only)
        return;
    const char *chosen =
        text_contains(read_target(import, "cudadrv/driver.py"), "config.CUDA_DRIVER")
            ? world_variable(world, "NUMBA_CUDA_DRIVER")
            : NULL;
    import_open_first(import, import->ctypes,
                      text_words(world->arena, text_is_set(chosen) ? NULL : DRIVERS, " "),
                      text_is_set(chosen) ? world_path(world, chosen) : NULL, 0, LOAD_AT_USE);
    const char *paths_py = read_target(import, "cuda_paths.py");
    if (text_contains(paths_py, "load_nvidia_dynamic_lib")) {
        pathfinder_load(import, "libcudart", LOAD_AT_USE);
        pathfinder_load(import, "libnvvm", LOAD_AT_USE);
        pathfinder_load(import, "libnvrtc", LOAD_AT_USE);
        pathfinder_load(import, "libnvJitLink", LOAD_OPTIONAL);
    } else {
        open_toolkit(import, paths_py);
    }
}

static bool lacks_cuda_package(const struct world *world, const struct python *python)
{
    return !python_find_module(world, python, "numba_cuda");
}

const struct framework NUMBA = {"numba",
                                "Numba",
                                import_numba,
                                use_numba,
                                .parts = "numba_cuda llvmlite",
                                .is_incidental = lacks_cuda_package,
                                .newest = "0.68",
                                .is_only_for_linux = true};

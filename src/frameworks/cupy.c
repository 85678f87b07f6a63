// CuPy compiles its kernels with NVRTC, and has one extension module for each other library. Up to
// 13 it leaves the search to the loader; from 14 it asks cuda-pathfinder first.
#include "base/path.h"
#include "base/regex.h"
#include "frameworks/pathfinder.h"
#include "knowledge/libraries.h"

static const struct {
    const char *stem;
    const char *module;
} LIBRARIES[] = {
    {"libcublas", "../cupy_backends/cuda/libs/cublas"},
    {"libcurand", "../cupy_backends/cuda/libs/curand"},
    {"libcusparse", "../cupy_backends/cuda/libs/cusparse"},
    {"libcusolver", "../cupy_backends/cuda/libs/cusolver"},
    {"libcufft", "cuda/cufft"},
};

// `names` are without the ending.
static const char *find_module(const struct import *import, const char *names)
{
    struct arena *arena = import->simulation->world->arena;
    const char *ending = import_is_on_windows(import) ? ".*pyd " : ".*so ";
    return import_find(import, text_format(arena, "%s%s",
                                           text_join(arena, text_words(arena, names, " "), ending),
                                           ending));
}

// _setup_win32_dll_directory() in _environment.py. Before 3.8 Python has no such folders.
static void add_dll_folders(const struct import *import)
{
    const struct world *world = import->simulation->world;
    const char *script = import_read(import, "_environment.py");
    if (script && !text_contains(script, "add_dll_directory"))
        return;
    const char *toolkit = world_path_variable(world, "CUDA_PATH");
    const char *nvcc = world_find_command(world, "nvcc");
    if (nvcc && !(toolkit && tree_exists(world->tree, toolkit)))
        toolkit = path_parent(world->arena, path_parent(world->arena, nvcc));
    import_add_dll_folders(import, toolkit,
                           !script || text_contains(script, "'x64'") ? "bin bin/x64" : "bin");
    import_add_dll_folders(import, import->build->folder, ".data/lib");
}

static void import_cupy(const struct import *import)
{
    struct arena *arena = import->simulation->world->arena;
    struct build *build = import->build;
    const char *runtime = find_module(import, "../cupy_backends/cuda/api/runtime cuda/runtime");
    import_read_package(import, "cupy(?:_cuda\\w+|-core)?", runtime);
    if (import_is_for_other_gpus(import, import_find(import, "../cupy_rocm*-info") ? "rocm" : NULL))
        return;
    if (!runtime) {
        import_give_up(import, "extension module for CUDA's runtime");
        return;
    }
    import->simulation->process.uses_cuda = build->compiles_its_kernels = build->needs_few = true;
    if (import_is_on_windows(import))
        add_dll_folders(import);
    struct object *object = import_open(import, runtime, 0);
    if (object)
        build->cuda = binary_static_cudart(object->binary)->version;
    if (!version_known(build->cuda))
        build->cuda = version_parse(
            regex_first(arena, "\"cuda\": \"([\\d.]+)", import_read(import, ".data/_wheel.json")));
    if (!version_known(build->cuda))
        build->cuda =
            version_cut(library_name_version(import_links(import, object, "libcudart")), 1);
}

static void use_cupy(const struct import *import)
{
    struct simulation *simulation = import->simulation;
    const struct build *build = import->build;
    if (!build->compiles_its_kernels)
        return;
    bool asks_pathfinder = text_contains(import_read(import, "_environment.py"), "pathfinder");
    const char *nvrtc = import_library_name(import, soname_in_toolkit("libnvrtc", build->cuda));
    const char *opener =
        find_module(import, "../cupy_backends/cuda/_softlink ../cupy_backends/cuda/libs/nvrtc");
    if (asks_pathfinder) {
        pathfinder_load(import, "libcudart", LOAD_OPTIONAL);
        pathfinder_load(import, "libnvrtc", LOAD_AT_USE);
    } else if (nvrtc && opener) {
        // _softlink goes through ctypes; before it, the module had NVRTC among its needs.
        import_open(import, opener, 0);
        loader_open(&simulation->loader, import->ctypes, nvrtc, 0, LOAD_AT_USE);
    } else {
        simulation_give_up(simulation, build->folder, "which NVRTC it opens is not known");
    }
    for (size_t i = 0; i < COUNT_OF(LIBRARIES); i++) {
        const char *module = find_module(import, LIBRARIES[i].module);
        if (module && (!asks_pathfinder || pathfinder_load(import, LIBRARIES[i].stem, LOAD_AT_USE)))
            loader_open(&simulation->loader, import->ctypes, module, import->python->module_flags,
                        LOAD_AT_USE);
    }
}

const struct framework CUPY = {"cupy",
                               "CuPy",
                               import_cupy,
                               use_cupy,
                               .parts = "cupy_* cupyx",
                               .newest = "14.3",
                               .landmark = {"_environment.py", "pathfinder", "14"},
                               .rank = 3};

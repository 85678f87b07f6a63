// Triton compiles its kernels with a ptxas of its own, and their launcher with the machine's C
// compiler, against the driver (backends/nvidia/driver.py, runtime/build.py).
#include "base/path.h"
#include "frameworks/features.h"
#include "loader/glibc/search.h"

static bool some_folder_has(const struct world *world, text_list folders, const char *name)
{
    VEC_EACH (folder, folders) {
        if (tree_exists(world->tree, path_join(world->arena, world_path(world, *folder), name)))
            return true;
    }
    return false;
}

// libcuda_dirs(): LD_LIBRARY_PATH counts only if the cache has no driver.
static text_list driver_folders(const struct import *import)
{
    const struct world *world = import->simulation->world;
    text_list folders =
        text_words(world->arena, world_variable(world, "TRITON_LIBCUDA_PATH"), "\n");
    ldcache entries = folders.count ? (ldcache){0} : world_ld_cache(world, "/etc/ld.so.cache");
    VEC_EACH (entry, entries) {
        if (text_equal(entry->name, "libcuda.so.1"))
            VEC_PUSH(world->arena, folders, path_parent(world->arena, entry->path));
    }
    return folders.count ? folders
                         : text_words(world->arena, world_variable(world, "LD_LIBRARY_PATH"), ":");
}

static void check_linking(const struct import *import, const char *driver_py)
{
    const struct world *world = import->simulation->world;
    struct request driver = {"libcuda.so.1", .requester = import->ctypes};
    search_for(&import->simulation->loader, &driver);
    if (driver.status != LOAD_FOUND || version_known(world->host.assumed_driver))
        return;
    const char *name =
        text_contains(driver_py, "libraries = ['cuda']") ? "libcuda.so" : "libcuda.so.1";
    text_list folders = driver_folders(import);
    bool is_seen = text_is_set(world_variable(world, "TRITON_LIBCUDA_PATH")) ||
                   some_folder_has(world, folders, "libcuda.so.1");
    bool links =
        some_folder_has(world, folders, name) ||
        some_folder_has(world, import->simulation->loader.build.default_folders, name) ||
        some_folder_has(world, text_words(world->arena, world_variable(world, "LIBRARY_PATH"), ":"),
                        name);
    if (!is_seen || !links)
        import_lacks(
            import,
            (struct lack){
                LACKS_LIBRARY,
                text_format(world->arena, "`%s` to link against", is_seen ? name : "libcuda.so.1"),
                "it looks in TRITON_LIBCUDA_PATH, else in the driver's folder in ld.so.cache, else "
                "in LD_LIBRARY_PATH",
                "triton-driver-folder", .name = name});
}

static void check_tools(const struct import *import)
{
    const struct world *world = import->simulation->world;
    const struct python *python = import->python;
    if (!world_variable(world, "CC") && !world_find_command(world, "gcc") &&
        !world_find_command(world, "clang"))
        import_lacks(
            import,
            (struct lack){
                LACKS_HOST_COMPILER, "C compiler",
                "it builds each kernel's launcher with CC, else with gcc or clang from PATH",
                "install-c-compiler", .name = NULL});
    else if (!tree_glob(world->tree, python->prefix,
                        text_format(world->arena, "include/%s*/Python.h", python->tag))
                  .count &&
             !text_is_set(world_variable(world, "CPATH")) &&
             !text_is_set(world_variable(world, "C_INCLUDE_PATH")))
        import_lacks(import,
                     (struct lack){LACKS_HOST_COMPILER, "`Python.h`",
                                   "it builds each kernel's launcher as an extension module",
                                   "install-python-headers",
                                   .name = text_format(world->arena, "%s-dev", python->tag)});
    const char *chosen = world_variable(world, "TRITON_PTXAS_PATH");
    if (!import_find(import, "backends/nvidia/bin/ptxas ../../../../bin/ptxas") &&
        !world_find_command(world, "ptxas") &&
        !(text_is_set(chosen) && tree_exists(world->tree, world_path(world, chosen))))
        import_lacks(import,
                     (struct lack){LACKS_CUDA_TOOL, "`ptxas`", "this build has none of its own",
                                   "install-ptxas", .name = NULL});
}

static void import_triton(const struct import *import)
{
    const char *extension = import_find(import, "_C/libtriton*.so");
    const char *driver_py = import_read(import, "backends/nvidia/driver.py");
    import_read_package(import, "(?:pytorch_)?triton", NULL);
    if (!extension) {
        import_give_up(import, "extension module `libtriton`");
        return;
    }
    import->simulation->process.uses_cuda = import->build->compiles_its_kernels = true;
    if (!import->simulation->process.is_incidental) // it is large, and needs nothing of CUDA's
        import_open(import, extension, 0);
    if (!driver_py) { // before 3.0
        if (!import->simulation->process.is_incidental)
            simulation_doubt(import->simulation, import->build->folder,
                             "how this release finds its tools is not known");
        return;
    }
    check_linking(import, driver_py);
    check_tools(import);
    VEC_EACH (lack, import->build->lacks)
        lack->feature = gpu_feature_of("triton")->feature;
}

const struct framework TRITON = {"triton",        "Triton",
                                 import_triton,   .is_incidental = framework_is_always_incidental,
                                 .newest = "3.9", .is_only_for_linux = true};

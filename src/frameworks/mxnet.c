// MXNet: one library, which libinfo.py looks for in its own way and opens through ctypes.
#include "base/path.h"
#include "base/regex.h"
#include "base/windows_path.h"
#include "frameworks/framework.h"
#include "knowledge/gpus.h"
#include "knowledge/libraries.h"
#include "loader/windows.h"

#include <string.h>

static const char *const LIBRARIES[] = {[SYSTEM_LINUX] = "libmxnet.so",
                                        [SYSTEM_WINDOWS] = "libmxnet.dll",
                                        [SYSTEM_MACOS] = "libmxnet.dylib libmxnet.so"};

static const char *first_in(const struct world *world, text_list folders, const char *name)
{
    VEC_EACH (folder, folders) {
        const char *path =
            path_join(world->arena, world_path(world, text_trim(world->arena, *folder)), name);
        if (tree_is_file(world->tree, path))
            return path;
    }
    return NULL;
}

static const char *find_library(const struct import *import, const char *libinfo)
{
    const struct world *world = import->simulation->world;
    struct arena *arena = world->arena;
    const char *chosen = world_variable(world, "MXNET_LIBRARY_PATH");
    if (chosen && (*chosen == '/' || windows_path_has_drive(chosen)) &&
        tree_is_file(world->tree, world_path(world, chosen)))
        return world_path(world, chosen);
    text_list folders = text_split(
        arena, import_is_on_windows(import) ? NULL : world_variable(world, "LD_LIBRARY_PATH"), ":");
    text_list names = text_words(arena, LIBRARIES[world->system], " ");
    VEC_EACH (name, names) {
        const char *on_path = first_in(world, folders, *name);
        const char *own = import_find(
            import, text_format(arena, "%s ../../lib/%s ../../build/%s ../../build/Release/%s",
                                *name, *name, *name, *name));
        // Early releases append LD_LIBRARY_PATH to their list; later ones put it in front.
        bool own_first = text_contains(libinfo, "dll_path.extend(");
        if (own || on_path)
            return own && (own_first || !on_path) ? own : on_path;
    }
    return NULL;
}

// Later builds have a DLL for each architecture, and libmxnet.dll opens the newest that is not too
// new for the oldest GPU (tools/windowsbuild/warp_dll.cpp).
static struct object *open_for_gpu(const struct import *import, struct object *library)
{
    const struct world *world = import->simulation->world;
    text_list dlls = tree_glob(world->tree, path_parent(world->arena, library->opened_as),
                               "mxnet_[0-9][0-9].dll");
    int oldest = world->host.gpus.count ? 99 : 0;
    VEC_EACH (gpu, world->host.gpus) {
        int architecture = gpu_architecture(gpu->cc);
        oldest = architecture < oldest ? architecture : oldest;
    }
    const char *name = NULL;
    VEC_EACH (dll, dlls) {
        if (!name || version_parse(path_name(*dll) + strlen("mxnet_")).part[0] <= oldest)
            name = path_name(*dll);
    }
    return name ? loader_open(&import->simulation->loader, library, name, OPEN_STANDARD,
                              LOAD_AT_START)
                : library;
}

// From Python 3.8 the folders that libinfo.py puts on PATH count only with `winmode`.
static struct object *open_on_windows(const struct import *import, const char *path)
{
    struct loader *loader = &import->simulation->loader;
    const char *base = import_read(import, "base.py");
    loader_extend_path(loader, import->build->folder, true);
    loader_extend_path(loader, path_parent(loader->world->arena, path), false);
    if (text_contains(base, "add_dll_directory"))
        import_add_dll_folders(import, world_path_variable(loader->world, "CUDA_PATH"), "bin");
    import->build->other_builds =
        "MXNet has no wheel for Windows beyond CUDA 10.2; under WSL, `mxnet-cu112` is for CUDA 11";
    struct object *library =
        import_open(import, path, text_contains(base, "winmode") ? OPEN_ALTERED : 0);
    return library ? open_for_gpu(import, library) : NULL;
}

static void import_mxnet(const struct import *import)
{
    struct simulation *simulation = import->simulation;
    struct arena *arena = simulation->world->arena;
    struct build *build = import->build;
    const char *libinfo = import_read(import, "libinfo.py");
    const char *path = find_library(import, libinfo);
    build->release = regex_first(arena, "^__version__ = ['\"]([^'\"\\n]+)", libinfo);
    import_read_package(import, "mxnet\\w*", path);
    if (!path)
        path = import_path(import,
                           text_words(arena, LIBRARIES[simulation->world->system], " ").items[0]);
    struct object *library =
        import_is_on_windows(import) ? open_on_windows(import, path) : import_open(import, path, 0);
    if (!library)
        return;
    build->is_cpu_only =
        !import_links(import, library, "libcu") && !binary_has_device_code(library->binary);
    if (build->is_cpu_only)
        return;
    simulation->process.uses_cuda = true;
    // The package is named for its CUDA: mxnet-cu92, mxnet-cu112.
    const char *digits = regex_first(arena, "-cu(\\d{2,3})", build->owner.package);
    int number = version_parse(digits).part[0];
    if (digits)
        build->cuda = version_make(number / 10, number % 10, -1);
    else if (simulation->world->system != SYSTEM_LINUX)
        build->cuda = library_name_version(import_links(import, library, "libcudart"));
    if (build->cuda.part[0] == 11 && !digits)
        build->cuda = version_cut(build->cuda, 1);
    import_offer_cudnn(import, binary_built_against(library->binary)->cudnn, "its code");
    if (digits)
        import_offer_known_builds(import);
    // The table's other rows are of the builds for Linux, which these are known to differ from.
    if (build->cudnn_is_doubtful && simulation->world->system != SYSTEM_LINUX)
        build->cudnn = (struct version){0};
    bool logs = version_at_least(build->version, version_parse("1.6")) &&
                !text_equal(world_variable(simulation->world, "MXNET_CUDNN_LIB_CHECKING"), "0");
    build->cudnn_demand = logs ? CUDNN_ONLY_LOGS : CUDNN_UNCHECKED;
}

const struct framework MXNET = {"mxnet", "MXNet", import_mxnet, .parts = "mxnet_cu*", .rank = 7};

// MXNet: one library, which libinfo.py looks for in its own way and opens through ctypes.
#include "base/path.h"
#include "base/regex.h"
#include "stack/frameworks/framework.h"

static const char LIBRARY[] = "libmxnet.so";

static const char *first_in(const struct world *world, text_list folders)
{
    VEC_EACH (folder, folders) {
        const char *path =
            path_join(world->arena, world_path(world, text_trim(world->arena, *folder)), LIBRARY);
        if (tree_is_file(world->tree, path))
            return path;
    }
    return NULL;
}

static const char *find_library(const struct import *import, const char *libinfo)
{
    const struct world *world = import->simulation->world;
    const char *chosen = world_variable(world, "MXNET_LIBRARY_PATH");
    if (text_starts_with(chosen, "/") && tree_is_file(world->tree, chosen))
        return chosen;
    const char *on_path =
        first_in(world, text_split(world->arena, world_variable(world, "LD_LIBRARY_PATH"), ":"));
    const char *own =
        import_find(import, "libmxnet.so ../../lib/libmxnet.so ../../build/libmxnet.so");
    // Early releases append LD_LIBRARY_PATH to their list; later ones put it in front.
    bool own_first = text_contains(libinfo, "dll_path.extend(");
    return own && (own_first || !on_path) ? own : on_path;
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
    struct object *library = import_open(import, path ? path : import_path(import, LIBRARY), 0);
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
    import_offer_cudnn(import, binary_built_against(library->binary)->cudnn, "its code");
    if (digits)
        import_offer_known_builds(import);
    bool logs = version_at_least(build->version, version_parse("1.6")) &&
                !text_equal(world_variable(simulation->world, "MXNET_CUDNN_LIB_CHECKING"), "0");
    build->cudnn_demand = logs ? CUDNN_ONLY_LOGS : CUDNN_UNCHECKED;
}

const struct framework MXNET = {"mxnet", "MXNet", import_mxnet, .parts = "mxnet_cu*"};

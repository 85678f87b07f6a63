// TensorRT's wheels open every library in their folder, ignoring failures, and then the extension.
// From 8.6 the libraries and the extension are packages of their own.
#include "base/path.h"
#include "base/regex.h"
#include "frameworks/framework.h"

static void try_all_in(const struct import *import, const char *folder)
{
    const struct world *world = import->simulation->world;
    text_list names = tree_list(world->tree, folder);
    VEC_EACH (name, names) {
        if (text_contains(*name, ".so"))
            loader_try_open(&import->simulation->loader, import->ctypes,
                            path_join(world->arena, folder, *name), 0, LOAD_AT_START);
    }
}

static void import_tensorrt(const struct import *import)
{
    const struct world *world = import->simulation->world;
    struct build *build = import->build;
    const char *extension = import_find(import, "tensorrt*.so ../tensorrt_bindings/tensorrt*.so");
    import_read_package(import, "(?:nvidia_)?tensorrt(?:_cu\\d+)?", NULL);
    if (!extension) {
        import_give_up(import, "extension module");
        return;
    }
    import->simulation->process.uses_cuda = build->compiles_its_kernels = true;
    const char *libraries = import_find(import, "tensorrt*.so")
                                ? build->folder
                                : import_find_on_path(import, "tensorrt_libs");
    const char *script =
        libraries ? import_read(import, path_join(world->arena, libraries, "__init__.py")) : NULL;
    text_list wheels = regex_all(world->arena, "join\\(\"nvidia\", \"(\\w+)\"\\)", script);
    VEC_EACH (wheel, wheels)
        try_all_in(import, text_format(world->arena, "%s/../nvidia/%s/lib", libraries, *wheel));
    if (text_contains(script, "try_load"))
        try_all_in(import, libraries);
    const char *name = import_links(import, import_open(import, extension, 0), "libnvinfer.so");
    const struct object *engine = name ? loader_find(&import->simulation->loader, name) : NULL;
    build->cuda = version_parse(
        regex_first(world->arena, "_cu(\\d+)", import_find(import, "../tensorrt_cu*libs-*-info")));
    if (engine && !version_known(build->cuda))
        build->cuda = binary_static_cudart(engine->binary)->version;
    build->cudnn_demand = CUDNN_UNCHECKED;
    if (world->host.gpus.count)
        simulation_doubt(import->simulation, build->folder,
                         "which GPUs this release of TensorRT supports is not known");
}

const struct framework TENSORRT = {"tensorrt",       "TensorRT",
                                   import_tensorrt,  .parts = "tensorrt_*",
                                   .newest = "11.4", .is_only_for_linux = true};

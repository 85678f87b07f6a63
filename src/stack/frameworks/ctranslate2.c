// CTranslate2, the engine of faster-whisper. It has its runtime linked in, and opens cuBLAS by name
// at the first use of a GPU (src/cuda/cublas_stub.cc). Nothing points it at the `nvidia` wheels.
#include "stack/frameworks/framework.h"

static void import_ctranslate2(const struct import *import)
{
    struct arena *arena = import->simulation->world->arena;
    struct build *build = import->build;
    const char *path = import_find(import, "_ext.*so");
    import_read_package(import, "ctranslate2", NULL);
    if (!path) {
        import_give_up(import, "extension module `_ext`");
        return;
    }
    struct object *extension = import_open(import, path, 0);
    const char *name = import_links(import, extension, "libctranslate2");
    struct object *engine = name ? loader_find(&import->simulation->loader, name) : NULL;
    if (!engine)
        return;
    build->is_cpu_only = build->cpu_is_usual = !binary_has_device_code(engine->binary);
    if (build->is_cpu_only)
        return;
    import->simulation->process.uses_cuda = true;
    build->cudnn_demand = CUDNN_UNCHECKED;
    build->cuda = binary_static_cudart(engine->binary)->version;
    if (version_known(build->cuda) && !import_links(import, engine, "libcublas"))
        import_open_later(import, engine,
                          text_format(arena, "libcublas.so.%d", build->cuda.part[0]), LOAD_AT_USE);
}

const struct framework CTRANSLATE2 = {"ctranslate2", "CTranslate2", .import = import_ctranslate2,
                                      .newest = "4.9"};

// CTranslate2, the engine of faster-whisper. It has its runtime linked in, and opens cuBLAS by name
// at the first use of a GPU (src/cuda/cublas_stub.cc). Nothing points it at the `nvidia` wheels.
#include "base/path.h"
#include "frameworks/framework.h"
#include "knowledge/libraries.h"

static void open_own_dlls(const struct import *import)
{
    import_add_dll_folders(import, import->build->folder, ".");
    text_list dlls = tree_glob(import->simulation->world->tree, import->build->folder, "*.dll");
    // It brings cuDNN's front even where nothing calls it.
    VEC_EACH (dll, dlls) {
        if (!library_name_starts(*dll, "libcudnn"))
            import_open(import, *dll, 0);
    }
}

// SetDllDirectory() then holds for all that the process opens later, cuDNN's parts too.
static void use_ctranslate2(const struct import *import)
{
    struct simulation *simulation = import->simulation;
    const char *toolkit = world_path_variable(simulation->world, "CUDA_PATH");
    if (toolkit && import_is_on_windows(import) && version_known(import->build->cuda))
        simulation->loader.dlls.set_folder =
            path_join(simulation->world->arena, toolkit,
                      import->build->cuda.part[0] >= 13 ? "bin/x64" : "bin");
}

static void import_ctranslate2(const struct import *import)
{
    struct arena *arena = import->simulation->world->arena;
    struct build *build = import->build;
    const char *path = import_find(import, "_ext.*so _ext.*pyd");
    import_read_package(import, "ctranslate2", NULL);
    if (!path) {
        import_give_up(import, "extension module `_ext`");
        return;
    }
    if (import_is_on_windows(import))
        open_own_dlls(import);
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
        import_open_later(
            import, engine,
            import_library_name(import, text_format(arena, "libcublas.so.%d", build->cuda.part[0])),
            LOAD_AT_USE);
}

const struct framework CTRANSLATE2 = {"ctranslate2",   "CTranslate2",   import_ctranslate2,
                                      use_ctranslate2, .newest = "4.9", .rank = 4};

// ONNX Runtime. The import loads no CUDA: the first model that asks for it opens the provider, and
// runs on the CPU if that fails (provider_bridge_ort.cc).
#include "base/regex.h"
#include "knowledge/libraries.h"
#include "stack/frameworks/framework.h"

#define CUDNN "libcudnn.so.9"

static const char PROVIDER[] = "capi/libonnxruntime_providers_cuda.so";
// What preload_dlls() opens from the wheels beside the package, in its order.
static const char PRELOADED[] =
    "libcublasLt libcublas libnvrtc libcurand libcufft libcudart libcudnn";

static void import_onnxruntime(const struct import *import)
{
    struct arena *arena = import->simulation->world->arena;
    struct build *build = import->build;
    const char *extension = import_find(import, "capi/onnxruntime_pybind11_state*.so");
    const char *info = import_read(import, "capi/build_and_package_info.py");
    build->release = regex_first(arena, "^__version__ = '([^']+)", info);
    import_read_package(import, "onnxruntime(?:_gpu)?", extension);
    if (!extension) {
        import_give_up(import, "extension module");
        return;
    }
    // Both distributions install to one folder, and the CPU one leaves the other's provider behind.
    if (regex_first(arena, "^package_name = '(onnxruntime)'", info) &&
        import_find(import, "../onnxruntime_gpu-*.dist-info"))
        build->overwrote = "onnxruntime-gpu";
    build->is_cpu_only = build->overwrote || !import_find(import, PROVIDER);
    build->cpu_is_usual = !build->overwrote;
    if (build->is_cpu_only)
        return;
    import->simulation->process.uses_cuda = true;
    build->cuda =
        version_cut(version_parse(regex_first(arena, "^cuda_version = '([\\d.]+)", info)), 2);
    import_open(import, extension, 0);
}

static void preload_wheels(const struct import *import)
{
    struct arena *arena = import->simulation->world->arena;
    const struct build *build = import->build;
    text_list stems = text_words(arena, PRELOADED, " ");
    VEC_EACH (stem, stems) {
        const char *name = text_equal(*stem, "libcudnn")
                               ? CUDNN
                               : soname_in_toolkit(*stem, version_cut(build->cuda, 1));
        const char *pattern = text_format(arena, "../nvidia/cu%d/lib/%s ../nvidia/cu[!0-9]*/lib/%s",
                                          build->cuda.part[0], name, name);
        const char *path = name ? import_find(import, pattern) : NULL;
        if (path)
            loader_try_open(&import->simulation->loader, import->ctypes, path, 0, LOAD_AT_USE);
    }
}

static void use_onnxruntime(const struct import *import)
{
    struct simulation *simulation = import->simulation;
    struct loader *loader = &simulation->loader;
    struct build *build = import->build;
    const char *provider = import_find(import, PROVIDER);
    if (build->is_cpu_only || !provider)
        return;
    loader_open(loader, import->ctypes,
                import_path(import, "capi/libonnxruntime_providers_shared.so"), OPEN_GLOBAL,
                LOAD_AT_USE);
    bool can_preload = text_contains(import_read(import, "__init__.py"), "def preload_dlls");
    struct loader_mark mark = loader_mark(loader);
    if (!loader_try_open(loader, import->ctypes, provider, 0, LOAD_AT_USE) && can_preload) {
        preload_wheels(import);
        if (loader_try_open(loader, import->ctypes, provider, 0, LOAD_AT_USE))
            build->needs_call = "onnxruntime.preload_dlls()";
        else
            loader_rewind(loader, mark);
    }
    struct object *object = loader_open(loader, import->ctypes, provider, 0, LOAD_AT_USE);
    build->falls_back_to_cpu = !object || object->lacks_a_need;
    build->cudnn_demand = CUDNN_UNCHECKED;
    build->finds_wheels = can_preload;
    // Later releases open it only for the operators that need it (cudnn_loader.cc).
    build->does_without_cudnn = object && !import_links(import, object, "libcudnn");
    if (build->does_without_cudnn)
        import_open_first(import, object,
                          text_words(loader->world->arena, CUDNN " libcudnn.so", " "), CUDNN, 0,
                          LOAD_AT_USE);
}

const struct framework ONNXRUNTIME = {"onnxruntime",
                                      "ONNX Runtime",
                                      import_onnxruntime,
                                      use_onnxruntime,
                                      .parts = "onnxruntime_gpu",
                                      .newest = "1.32"};

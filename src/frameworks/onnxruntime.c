// ONNX Runtime. The import loads no CUDA: the first model that asks for it opens the provider, and
// runs on the CPU if that fails (provider_bridge_ort.cc).
#include "base/regex.h"
#include "frameworks/framework.h"
#include "knowledge/libraries.h"

static const char PROVIDER[] =
    "capi/libonnxruntime_providers_cuda.so capi/onnxruntime_providers_cuda.dll";
// What preload_dlls() opens from the wheels beside the package, in its order.
static const char PRELOADED[] =
    "libcublasLt libcublas libnvrtc libcurand libcufft libcudart libcudnn";
static const char PRELOADED_DLLS[] =
    "libcublasLt libcublas libcufft libcudart libcudnn_engines_runtime_compiled "
    "libcudnn_engines_precompiled libcudnn_heuristic libcudnn_ops libcudnn_adv libcudnn_graph "
    "libcudnn";

static void import_onnxruntime(const struct import *import)
{
    struct arena *arena = import->simulation->world->arena;
    struct build *build = import->build;
    const char *extension = import_find(
        import, "capi/onnxruntime_pybind11_state*.so capi/onnxruntime_pybind11_state*.pyd");
    const char *info = import_read(import, "capi/build_and_package_info.py");
    build->release = regex_first(arena, "^__version__ = '([^']+)", info);
    import_read_package(import, "onnxruntime(?:_gpu)?", extension);
    if (import_is_for_other_gpus(import, regex_first(arena, "^package_name = '([^']+)", info)))
        return;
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

// On Windows it prefers the libraries of a PyTorch for the same CUDA.
static const char *find_preloaded(const struct import *import, const char *name)
{
    struct arena *arena = import->simulation->world->arena;
    int major = import->build->cuda.part[0];
    if (!import_is_on_windows(import))
        return import_find(import,
                           text_format(arena, "../nvidia/cu%d/lib/%s ../nvidia/cu[!0-9]*/lib/%s",
                                       major, name, name));
    if (import_find(import, text_format(arena, "../torch-*+cu%d*-info", major)))
        return import_find(import, text_format(arena, "../torch/lib/%s", name));
    return import_find(import,
                       text_format(arena, "../nvidia/cu%d/bin/x86_64/%s ../nvidia/cu[!0-9]*/bin/%s",
                                   major, name, name));
}

static void preload_wheels(const struct import *import)
{
    struct arena *arena = import->simulation->world->arena;
    text_list stems =
        text_words(arena, import_is_on_windows(import) ? PRELOADED_DLLS : PRELOADED, " ");
    VEC_EACH (stem, stems) {
        const char *name = import_library_name(
            import, text_starts_with(*stem, "libcudnn")
                        ? text_format(arena, "%s.so.9", *stem)
                        : soname_in_toolkit(*stem, version_cut(import->build->cuda, 1)));
        const char *path = name ? find_preloaded(import, name) : NULL;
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
                import_path(import, import_is_on_windows(import)
                                        ? "capi/onnxruntime_providers_shared.dll"
                                        : "capi/libonnxruntime_providers_shared.so"),
                OPEN_GLOBAL | OPEN_ALTERED, LOAD_AT_USE);
    bool can_preload = text_contains(import_read(import, "__init__.py"), "def preload_dlls");
    struct loader_mark mark = loader_mark(loader);
    if (!loader_try_open(loader, import->ctypes, provider, OPEN_ALTERED, LOAD_AT_USE) &&
        can_preload) {
        preload_wheels(import);
        if (loader_try_open(loader, import->ctypes, provider, OPEN_ALTERED, LOAD_AT_USE))
            build->needs_call = "onnxruntime.preload_dlls()";
        else
            loader_rewind(loader, mark);
    }
    struct object *object =
        loader_open(loader, import->ctypes, provider, OPEN_ALTERED, LOAD_AT_USE);
    build->falls_back_to_cpu = !object || object->lacks_a_need;
    build->cudnn_demand = CUDNN_UNCHECKED;
    build->finds_wheels = can_preload;
    // Later releases open it only for the operators that need it (cudnn_loader.cc).
    build->does_without_cudnn = object && !import_links(import, object, "libcudnn");
    text_list names = text_words(
        loader->world->arena,
        import_is_on_windows(import) ? "cudnn64_9.dll" : "libcudnn.so.9 libcudnn.so", " ");
    if (build->does_without_cudnn)
        import_open_first(import, object, names, names.items[0], 0, LOAD_AT_USE);
}

const struct framework ONNXRUNTIME = {"onnxruntime",
                                      "ONNX Runtime",
                                      import_onnxruntime,
                                      use_onnxruntime,
                                      .parts = "onnxruntime_gpu",
                                      .newest = "1.32",
                                      .landmark = {"__init__.py", "def preload_dlls", "1.21"},
                                      .rank = 5};

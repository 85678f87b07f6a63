// TensorFlow. From 1.1 to 1.13 it links the CUDA libraries; before and after, it opens them by
// name (dso_loader.cc), and runs on the CPU if one of them is missing.
#include "base/path.h"
#include "base/regex.h"
#include "frameworks/framework.h"
#include "knowledge/libraries.h"
#include "process/labels.h"

#include <string.h>

static const char PACKAGES[] =
    "(?:tensorflow|tf[-_]nightly)(?:[-_](?:gpu|cpu|base|aarch64|intel))?";
static const char EXTENSIONS[] =
    "python/_pywrap_tensorflow_internal*.so python/_pywrap_tensorflow*.so "
    "libtensorflow_framework.so* python/_pywrap_tensorflow_internal*.pyd "
    "python/_pywrap_tensorflow*.pyd";
static const char CONFIG_HEADERS[] = "include/third_party/gpus/cuda/cuda_config.h "
                                     "include/external/local_config_cuda/cuda/cuda/cuda_config.h "
                                     "include/external/local_config_cuda/cuda/cuda_config.h "
                                     "../external/local_config_cuda/cuda/cuda/cuda_config.h";

// In the order of TryDlopenCUDALibraries(). A library is needed from `first` to `last`.
static const struct by_name {
    const char *stem;
    const char *macro; // in cuda_config.h: TF_<macro>_VERSION is the suffix that is asked for
    const char *first;
    const char *last;
} BY_NAME[] = {
    {"libcudart", "CUDART", "1.14", NULL},     {"libcublas", "CUBLAS", "0", NULL},
    {"libcublasLt", "CUBLAS", "2.4", NULL},    {"libcufft", "CUFFT", "0", NULL},
    {"libcurand", "CURAND", "0", "2.11"},      {"libcusolver", "CUSOLVER", "1.14", NULL},
    {"libcusparse", "CUSPARSE", "1.14", NULL}, {"libcudnn", "CUDNN", "0", NULL},
};

struct installed {
    const struct import *import;
    const char *config;
    struct object *opener;
    struct built_against code;
};

static const char *macro(const struct installed *installed, const char *name)
{
    struct arena *arena = installed->import->simulation->world->arena;
    return regex_first(arena, text_format(arena, "^#define TF_%s_VERSION \"([\\d._]*)\"", name),
                       installed->config);
}

// The first object in the extension's scope that has the function is the one whose paths count.
static void read_code(struct object *extension, struct installed *installed)
{
    object_list closure = object_closure(installed->import->simulation->world->arena, extension);
    VEC_EACH (object, closure) {
        const struct built_against *code = binary_built_against((*object)->binary);
        if (code->opens_libraries && !installed->opener)
            installed->opener = *object;
        if (!version_known(installed->code.cudnn) &&
            (version_known(code->cudnn) || code->cuda_suffix))
            installed->code = *code;
    }
}

// Windows builds write 11.2 as "64_112", and cuDNN 8 as "64_8".
static struct version version_in(struct arena *arena, const char *text)
{
    if (!text_starts_with(text, "64_"))
        return version_parse(text);
    return library_name_version(text_format(arena, "x%s.dll", text));
}

static void read_build(const struct installed *installed, const char *build_info)
{
    const struct import *import = installed->import;
    const struct world *world = import->simulation->world;
    struct build *build = import->build;
    const char *cuda =
        regex_first(world->arena, "cuda_version['\"][,:] ['\"]([\\d._]+)", build_info);
    cuda = cuda ? cuda : macro(installed, "CUDA");
    build->cuda =
        version_cut(version_in(world->arena, cuda ? cuda : installed->code.cuda_suffix), 2);
    import_offer_cudnn(import, installed->code.cudnn, "its code");
    const char *header =
        import_find(import, "include/third_party/gpus/cudnn/include/cudnn_version.h");
    if (header)
        import_offer_cudnn(import, cudnn_header_version(world, header),
                           "its copy of `cudnn_version.h`");
    import_offer_cudnn(
        import,
        version_in(world->arena,
                   regex_first(world->arena, "cudnn_version\\w*['\"]?(?:[,:]| =) ['\"]([\\d._]+)",
                               build_info)),
        "`build_info.py`");
    import_offer_cudnn(import, version_in(world->arena, macro(installed, "CUDNN")),
                       "`cuda_config.h`");
    import_offer_known_builds(import);
    build->cudnn_demand =
        version_below(build->version, version_parse("1.8")) ? CUDNN_SAME_MINOR : CUDNN_NOT_OLDER;
}

static const char *requested_name(const struct installed *installed, const struct by_name *library)
{
    struct arena *arena = installed->import->simulation->world->arena;
    const struct build *build = installed->import->build;
    bool is_cudnn = text_equal(library->stem, "libcudnn");
    const char *suffix = macro(installed, library->macro);
    if (!suffix && !is_cudnn)
        suffix = macro(installed, text_equal(library->macro, "CUDART") ? "CUDA" : "CUDA_LIB");
    if (!suffix)
        suffix = is_cudnn ? installed->code.cudnn_suffix : installed->code.cuda_suffix;
    if (!suffix && is_cudnn && version_known(build->cudnn))
        suffix = text_format(arena, "%d", build->cudnn.part[0]);
    if (!suffix)
        return import_library_name(installed->import,
                                   soname_in_toolkit(library->stem, build->cuda));
    if (text_starts_with(suffix, "64_"))
        return text_format(arena, "%s%s.dll", library->stem + strlen("lib"), suffix);
    return import_library_name(installed->import, text_format(arena, "%s.so%s%s", library->stem,
                                                              *suffix ? "." : "", suffix));
}

static void open_by_name(const struct installed *installed, bool names_are_read)
{
    struct simulation *simulation = installed->import->simulation;
    struct build *build = installed->import->build;
    struct version release = version_known(build->version) ? build->version : version_parse("2.15");
    build->falls_back_to_cpu = version_at_least(release, version_parse("1.14"));
    names_are_read &= version_known(build->version);
    if (!names_are_read)
        simulation_give_up(simulation, build->folder,
                           "it does not say which libraries it opens; the usual ones are tried");
    // Which names it tries on a Mac differs from release to release.
    if (simulation->world->system != SYSTEM_MACOS)
        import_open_later(installed->import, installed->opener,
                          import_library_name(installed->import, "libcuda.so.1"), LOAD_AT_USE);
    for (const struct by_name *library = BY_NAME; library < BY_NAME + COUNT_OF(BY_NAME);
         library++) {
        const char *name = requested_name(installed, library);
        if (name && version_at_least(release, version_parse(library->first)) &&
            !version_below(version_parse(library->last), release))
            import_open_later(installed->import, installed->opener, name,
                              names_are_read ? LOAD_AT_USE : LOAD_OPTIONAL);
    }
}

// For a package that was copied without its dist-info.
static void read_release_from_header(const struct import *import)
{
    struct arena *arena = import->simulation->world->arena;
    const char *header = import_find(import, "include/tensorflow/core/public/release_version.h "
                                             "include/tensorflow/core/public/version.h");
    text_list numbers = regex_all(arena, "^#define TF_(?:MAJOR|MINOR|PATCH)_VERSION (\\d+)",
                                  import_read(import, header));
    import->build->release = numbers.count == 3 ? text_join(arena, numbers, ".") : NULL;
    import->build->version = version_parse(import->build->release);
}

static void import_tensorflow(const struct import *import)
{
    struct simulation *simulation = import->simulation;
    struct arena *arena = simulation->world->arena;
    struct build *build = import->build;
    // From 1.15 to 2.1 `tensorflow` only forwards to this package.
    const char *core = text_format(arena, "%s_core", build->folder);
    if (!import_find(import, EXTENSIONS) && tree_is_folder(simulation->world->tree, core))
        build->folder = core;
    const char *path = import_find(import, EXTENSIONS);
    import_read_package(import, PACKAGES, path);
    if (!build->release)
        read_release_from_header(import);
    const char *build_info = import_read(import, "python/platform/build_info.py");
    if (import_is_for_other_gpus(
            import, regex_first(arena, "is_(rocm)_build['\"]?(?:[,:]| =) True", build_info)))
        return;
    if (!path) {
        import_give_up(import, "extension module `_pywrap_tensorflow`");
        return;
    }
    bool is_global = version_below(build->version, version_parse("1.4")) ||
                     import_find(import, "python/pywrap_dlopen_global_flags.py");
    const char *guard = import_find(import, "python/platform/_pywrap_cpu_feature_guard.so");
    struct object *first = guard ? import_open(import, guard, 0) : NULL;
    struct object *extension = import_open(import, path, is_global ? OPEN_GLOBAL : 0);
    struct installed installed = {import,
                                  import_read(import, import_find(import, CONFIG_HEADERS)),
                                  NULL,
                                  {{0}, NULL, NULL, false}};
    if (first)
        read_code(first, &installed);
    if (extension)
        read_code(extension, &installed);

    const char *is_cuda =
        regex_first(arena, "is_cuda_build['\"]?(?:[,:]| =) (True|False)", build_info);
    bool links_cuda = import_links(import, extension, "libcu");
    build->is_cpu_only = is_cuda ? text_equal(is_cuda, "False")
                                 : extension && !links_cuda &&
                                       !text_contains(build_info, "cuda_version") &&
                                       !binary_has_device_code(extension->binary) &&
                                       !text_contains(build->owner.package, "gpu");
    if (import_is_on_windows(import))
        build->other_builds =
            "the last TensorFlow for GPUs on Windows is 2.10, with CUDA 11.2; later ones need WSL";
    if (build->is_cpu_only)
        return;
    simulation->process.uses_cuda = true;
    build->finds_wheels = version_at_least(build->version, version_parse("2.14"));
    read_build(&installed, build_info);
    if (!version_known(build->cuda))
        build->cuda = library_name_version(import_links(import, extension, "libcudart.so."));
    installed.opener = installed.opener ? installed.opener : extension;
    if (extension && !import_links(import, extension, "libcudnn") &&
        !import_links(import, extension, "libcublas"))
        open_by_name(&installed, installed.config || installed.code.cuda_suffix ||
                                     text_contains(build_info, "cuda_version"));
}

const struct framework TENSORFLOW = {
    "tensorflow",
    "TensorFlow",
    import_tensorflow,
    .parts = "tensorflow_core tensorflow_gpu tensorflow_io_gcs_filesystem _solib_*",
    .newest = "2.22",
    .rank = 8};

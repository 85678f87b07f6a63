// PaddlePaddle has its runtime linked in, and opens the other libraries at their first use: from
// the folder in a FLAGS_ variable, then by name (phi/backends/dynload/dynamic_loader.cc). Up to
// 2.6 the names have no version, so whatever toolkit the links lead to is taken.
#include "base/path.h"
#include "base/regex.h"
#include "frameworks/framework.h"
#include "knowledge/libraries.h"

static const char STEMS[] =
    "libcudnn libcublas libcublasLt libcurand libcusolver libcusparse libcufft";

static void import_paddle(const struct import *import)
{
    struct arena *arena = import->simulation->world->arena;
    struct build *build = import->build;
    const char *version_py =
        import_read(import, import_find(import, "version/__init__.py version.py"));
    const char *extension =
        import_find(import, "base/libpaddle.so fluid/libpaddle.so fluid/core_avx.so");
    build->release = regex_first(arena, "^full_version *= '([^']+)", version_py);
    import_read_package(import, "paddlepaddle(?:_gpu)?", extension);
    if (import_is_for_other_gpus(import, regex_first(arena, "^with_(rocm) *= 'ON", version_py)))
        return;
    if (!extension) {
        import_give_up(import, "extension module `libpaddle`");
        return;
    }
    build->cuda = version_parse(regex_first(arena, "^cuda_version *= '([\\d.]+)", version_py));
    build->is_cpu_only = regex_first(arena, "^cuda_version *= '(False)", version_py);
    if (build->is_cpu_only)
        return;
    import->simulation->process.uses_cuda = build->takes_any_cuda = true;
    import_offer_cudnn(
        import, version_parse(regex_first(arena, "^cudnn_version *= '([\\d.]+)", version_py)),
        "its `version` module");
    // It only logs a difference, and often runs on another major.
    build->cudnn_demand = CUDNN_UNCHECKED;
    build->cudnn_is_doubtful = true;
    build->finds_wheels = regex_first(arena, "^with_pip_cuda_libraries *= '(ON)", version_py);
    import_open(import, extension, 0);
}

static void open_library(const struct import *import, struct object *opener, const char *stem)
{
    const struct world *world = import->simulation->world;
    struct arena *arena = world->arena;
    const struct build *build = import->build;
    bool is_cudnn = text_equal(stem, "libcudnn");
    const char *name = text_format(arena, "%s.so", stem);
    const char *folder = world_variable(world, is_cudnn ? "FLAGS_cudnn_dir" : "FLAGS_cuda_dir");
    text_list tries = {0};
    if (build->finds_wheels) {
        const char *full = is_cudnn ? text_format(arena, "%s.%d", name, build->cudnn.part[0])
                                    : soname_in_toolkit(stem, build->cuda);
        name = full ? full : name;
        VEC_PUSH(arena, tries, import_find(import, text_format(arena, "../nvidia/*/lib/%s", name)));
    } else if (text_is_set(folder)) {
        VEC_PUSH(arena, tries, path_join(arena, world_path(world, folder), name));
    }
    VEC_PUSH(arena, tries, name);
    if (is_cudnn)
        VEC_PUSH(arena, tries, path_join(arena, "/usr/local/cuda/lib64", name));
    import_open_first(import, opener, tries, name, OPEN_LAZY, LOAD_AT_USE);
}

static void use_paddle(const struct import *import)
{
    struct simulation *simulation = import->simulation;
    if (!import->build->takes_any_cuda)
        return;
    struct object *opener = loader_find(&simulation->loader, "libphi.so");
    text_list stems = text_words(simulation->world->arena, STEMS, " ");
    VEC_EACH (stem, stems)
        open_library(import, opener ? opener : import->ctypes, *stem);
}

const struct framework PADDLE = {
    "paddle",        "PaddlePaddle",           import_paddle, use_paddle, .sign = "version*",
    .newest = "2.6", .is_only_for_linux = true};

// bitsandbytes ships one library for each CUDA, and opens the one for PyTorch's (cextension.py).
#include "base/path.h"
#include "base/regex.h"
#include "frameworks/framework.h"

static const char *ending_on(const struct world *world)
{
    return world->system == SYSTEM_WINDOWS ? "dll" : "so";
}

static const char *library_for(const struct import *import, const char *digits)
{
    const struct world *world = import->simulation->world;
    bool has_cublaslt = !world->host.gpus.count;
    VEC_EACH (gpu, world->host.gpus)
        has_cublaslt |= !version_below(gpu->cc, version_parse("7.5"));
    const char *plain =
        text_format(world->arena, "libbitsandbytes_cuda%s.%s", digits, ending_on(world));
    const char *older = text_format(world->arena, "libbitsandbytes_cuda%s_nocublaslt.so", digits);
    const char *path = import_path(
        import, !has_cublaslt && import_find(import, "*_nocublaslt.so") ? older : plain);
    return tree_exists(world->tree, path) ? path : NULL;
}

// The nearest lower minor of the same major, else the nearest higher.
static const char *nearest_library(const struct import *import, struct version cuda)
{
    enum { LAST_MINOR = 9 };
    struct arena *arena = import->simulation->world->arena;
    const char *path = NULL;
    for (int step = 1; !path && step <= LAST_MINOR; step++) {
        int minor = step <= cuda.part[1] ? cuda.part[1] - step : step;
        path = library_for(import, text_format(arena, "%d%d", cuda.part[0], minor));
    }
    return path;
}

static void import_bitsandbytes(const struct import *import)
{
    struct simulation *simulation = import->simulation;
    const struct world *world = simulation->world;
    struct build *build = import->build;
    const struct build *torch = process_build(&simulation->process, "torch");
    const char *script = import_read(import, "cextension.py");
    import_read_package(import, "bitsandbytes", NULL);
    if (!torch || (!torch->is_cpu_only && torch->cuda.count < 2)) {
        import_give_up(import, "PyTorch beside it whose CUDA is known");
        return;
    }
    if (torch->is_cpu_only)
        return;
    const char *forced = world_variable(world, "BNB_CUDA_VERSION");
    const char *digits =
        text_is_set(forced)
            ? forced
            : text_format(world->arena, "%d%d", torch->cuda.part[0], torch->cuda.part[1]);
    const char *path = library_for(import, digits);
    if (!path && !text_is_set(forced) && text_contains(script, "_find_cuda_libs"))
        path = nearest_library(import, torch->cuda);
    build->falls_back_to_cpu = true;
    if (path) {
        int number =
            version_parse(regex_first(world->arena, "cuda(\\d+)", path_name(path))).part[0];
        build->cuda = version_make(number / 10, number % 10, -1);
        import_open(import, path, 0);
        return;
    }
    text_list shipped = regex_all(
        world->arena, "^libbitsandbytes_cuda(\\d+)\\.(?:so|dll)$",
        text_join(world->arena,
                  text_list_sorted(world->arena, tree_list(world->tree, build->folder)), "\n"));
    import_lacks(
        import,
        (struct lack){
            LACKS_BUILD_FOR_CUDA,
            text_format(world->arena, "`libbitsandbytes_cuda%s.%s`", digits, ending_on(world)),
            text_format(world->arena, "that number is %s, and it has only: %s",
                        text_is_set(forced) ? "BNB_CUDA_VERSION's" : "PyTorch's CUDA",
                        text_join(world->arena, shipped, " ")),
            text_is_set(forced) ? "unset-bnb-version" : "upgrade-bitsandbytes", .name = NULL});
}

const struct framework BITSANDBYTES = {
    "bitsandbytes",   "bitsandbytes",   import_bitsandbytes,
    .after = "torch", .newest = "0.50", .landmark = {"cextension.py", "_find_cuda_libs", "0.50"}};

// JAX: a CUDA plugin that preloads the `nvidia` wheels, opens the rest by name, and checks their
// versions (jax_plugins/xla_cuda*/__init__.py). If any of that fails, JAX runs on the CPU.
#include "base/path.h"
#include "base/regex.h"
#include "frameworks/framework.h"
#include "identify/candidates.h"
#include "knowledge/libraries.h"

// In the order of _check_cuda_versions(), which gives some of them a fixed floor.
static const struct {
    const char *stem;
    const char *checked_as;
    const char *component;
    number_decoder *decode;
} CHECKED[] = {
    {"libcudart", "CUDA", "cudart", number_as_cuda},
    {.stem = "libcudnn"},
    {.stem = "libcufft"},
    {.stem = "libcupti"},
    {"libcublas", "cuBLAS", "cublas", number_as_wide},
    {"libcusparse", "cuSPARSE", "cusparse", number_as_narrow},
};

static const char *find_plugin(const struct import *import)
{
    VEC_EACH (entry, import->python->path) {
        text_list plugins =
            tree_glob(import->simulation->world->tree, *entry, "jax_plugins/xla_cuda[0-9]*");
        if (plugins.count)
            return plugins.items[plugins.count - 1];
    }
    return NULL;
}

// Each line is _load("folder", ["libx.so.1", ...]), and a failure is ignored.
static void preload_wheels(const struct import *import, const char *script)
{
    struct arena *arena = import->simulation->world->arena;
    text_list calls = regex_all(arena, "^\\h+_load\\((\"\\w+\", \\[.*)\\]\\)", script);
    VEC_EACH (call, calls) {
        text_list words = text_words(arena, *call, "\", [");
        const char *folder =
            import_find_on_path(import, text_format(arena, "nvidia/%s", words.items[0]));
        for (size_t i = 1; folder && i < words.count; i++)
            loader_try_open(&import->simulation->loader, import->ctypes,
                            text_format(arena, "%s/lib/%s", folder, words.items[i]), 0,
                            LOAD_AT_START);
    }
}

static void open_checked_libraries(const struct import *import, struct object *checker,
                                   const char *script)
{
    const struct world *world = import->simulation->world;
    struct build *build = import->build;
    bool checks = !text_is_set(world_variable(world, "JAX_SKIP_CUDA_CONSTRAINTS_CHECK"));
    for (size_t i = 0; i < COUNT_OF(CHECKED); i++) {
        const char *name = soname_in_toolkit(CHECKED[i].stem, build->cuda);
        if (text_equal(CHECKED[i].stem, "libcudnn"))
            name = version_known(build->cudnn)
                       ? text_format(world->arena, "libcudnn.so.%d", build->cudnn.part[0])
                       : NULL;
        if (name)
            import_open_later(import, checker, name, checks ? LOAD_AT_USE : LOAD_OPTIONAL);
        else
            simulation_give_up(
                import->simulation, build->folder,
                text_format(world->arena, "which `%s` it opens is not known", CHECKED[i].stem));
        if (!checks || !CHECKED[i].checked_as)
            continue;
        const char *pattern =
            text_format(world->arena, "_version_check\\(\"%s\",[^()]*min_supported_version=(\\d+)",
                        CHECKED[i].checked_as);
        struct version least =
            CHECKED[i].decode(version_parse(regex_first(world->arena, pattern, script)).part[0]);
        VEC_PUSH(world->arena, build->floors, (struct floor){CHECKED[i].component, least});
    }
}

static void import_jax(const struct import *import)
{
    struct simulation *simulation = import->simulation;
    struct arena *arena = simulation->world->arena;
    struct build *build = import->build;
    import_read_package(import, "jax", NULL);
    const char *plugin = find_plugin(import);
    if (!plugin && import_find(import, "../jaxlib/cuda/*.so")) {
        import_give_up(import, "CUDA plugin; a jaxlib with CUDA built in is not followed");
        return;
    }
    size_t gaps = tree_gaps(simulation->world->tree).count;
    const char *other = plugin ? NULL : import_find(import, "../jax_plugins/xla_rocm*");
    if (!tree_excuse_gaps(simulation->world->tree, gaps) && other &&
        import_is_for_other_gpus(import, path_name(other)))
        return;
    build->is_cpu_only = build->cpu_is_usual = !plugin;
    if (import_is_on_windows(import))
        build->other_builds = "JAX has no build with CUDA for Windows; it has one for WSL";
    if (!plugin)
        return;
    simulation->process.uses_cuda = build->falls_back_to_cpu = build->finds_wheels = true;
    build->folder = plugin;
    build->cuda = version_parse(regex_first(arena, "(\\d+)", path_name(plugin)));

    const char *package = text_format(arena, "jax_cuda%s_plugin", build->cuda.text);
    const char *extensions = import_find_on_path(import, package);
    const char *metadata = NULL;
    if (extensions)
        owner_of_package(simulation->owners, extensions, package, NULL, &metadata);
    import_offer_cudnn(
        import,
        version_parse(requirements_bound(
            arena, requirements_in(arena, import_read(import, metadata)), "nvidia-cudnn*", ">=")),
        "the cuDNN package that it requires");
    const char *script = import_read(import, "__init__.py");
    preload_wheels(import, script);
    const char *versions = extensions ? path_join(arena, extensions, "_versions.so") : NULL;
    struct object *checker = versions && tree_exists(simulation->world->tree, versions)
                                 ? import_open(import, versions, 0)
                                 : NULL;
    if (checker)
        open_checked_libraries(import, checker, script);
    else
        import_give_up(
            import, text_format(arena, "`%s` beside it, so what it opens is not known", package));
    import_open(import, import_path(import, "xla_cuda_plugin.so"), 0);
}

const struct framework JAX = {"jax",
                              "JAX",
                              import_jax,
                              .parts = "jaxlib jax_plugins jax_cuda*",
                              .newest = "0.12",
                              .landmark = {"__init__.py", "  _load(\"", "0.7"},
                              .rank = 6};

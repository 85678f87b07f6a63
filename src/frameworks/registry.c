#include "base/path.h"
#include "frameworks/framework.h"

const struct framework *const FRAMEWORKS[] = {
    &TORCH,        &TENSORFLOW, &MXNET,  &JAX,   &ONNXRUNTIME, &CTRANSLATE2, &CUPY,
    &BITSANDBYTES, &TENSORRT,   &PADDLE, &NUMBA, &TRITON,      &CUDA_PYTHON, NULL};

const struct framework *framework_named(const char *module)
{
    const struct framework *const *framework = FRAMEWORKS;
    while (*framework && !text_equal((*framework)->module, module))
        framework++;
    return *framework;
}

bool framework_has_part(struct arena *arena, const struct framework *framework, const char *package)
{
    text_list parts = text_words(arena, framework->parts, " ");
    VEC_EACH (part, parts) {
        if (text_matches_glob(package, *part))
            return true;
    }
    return false;
}

const struct framework *framework_owning(struct arena *arena, const char *package)
{
    for (const struct framework *const *framework = FRAMEWORKS; *framework; framework++) {
        if (framework_has_part(arena, *framework, package))
            return *framework;
    }
    return framework_named(package);
}

// An uninstall leaves at most caches behind, and no script or binary.
static const char *find_remains(const struct world *world, const struct python *python,
                                const char *module)
{
    VEC_EACH (site, python->sites) {
        const char *folder = path_join(world->arena, *site, module);
        size_t gaps = tree_gaps(world->tree).count;
        bool has_code =
            tree_is_folder(world->tree, folder) && (tree_glob(world->tree, folder, "*.py").count ||
                                                    tree_glob(world->tree, folder, "*.so").count);
        if (!tree_excuse_gaps(world->tree, gaps) && has_code)
            return folder;
    }
    return NULL;
}

const char *framework_find(const struct world *world, const struct python *python,
                           const struct framework *framework)
{
    if (!framework->sign) {
        const char *found = python_find_module(world, python, framework->module);
        return found ? found : find_remains(world, python, framework->module);
    }
    VEC_EACH (entry, python->path) {
        const char *folder = path_join(world->arena, *entry, framework->module);
        if (tree_glob(world->tree, folder, framework->sign).count)
            return folder;
    }
    return NULL;
}

bool framework_is_always_incidental(const struct world *world, const struct python *python)
{
    (void)world;
    (void)python;
    return true;
}

#include "base/path.h"
#include "stack/frameworks/framework.h"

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

const struct framework *framework_owning(struct arena *arena, const char *package)
{
    for (const struct framework *const *framework = FRAMEWORKS; *framework; framework++) {
        text_list parts = text_words(arena, (*framework)->parts, " ");
        VEC_EACH (part, parts) {
            if (text_matches_glob(package, *part))
                return *framework;
        }
    }
    return framework_named(package);
}

const char *framework_find(const struct world *world, const struct python *python,
                           const struct framework *framework)
{
    if (!framework->sign)
        return python_find_module(world, python, framework->module);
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

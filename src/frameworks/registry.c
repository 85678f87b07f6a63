#include "base/path.h"
#include "frameworks/framework.h"
#include "recipes.h"

#include <stdlib.h>
#include <string.h>

static int by_rank(const void *left, const void *right)
{
    const struct framework *first = *(const struct framework *const *)left;
    const struct framework *second = *(const struct framework *const *)right;
    return first->rank != second->rank ? second->rank - first->rank
                                       : strcmp(first->module, second->module);
}

const struct framework *const *frameworks(void)
{
    static const struct framework *all[] = {ALL_FRAMEWORKS NULL};
    static bool is_sorted;
    if (!is_sorted)
        qsort((void *)all, COUNT_OF(all) - 1, sizeof(const struct framework *), by_rank);
    is_sorted = true;
    return all;
}

const struct framework *framework_named(const char *module)
{
    const struct framework *const *framework = frameworks();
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
    for (const struct framework *const *framework = frameworks(); *framework; framework++) {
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

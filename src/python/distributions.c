#include "python/distributions.h"

#include "base/path.h"
#include "base/version.h"
#include "knowledge/gpus.h"
#include "loader/loader.h"

#include <string.h>

struct marker_setting marker_setting_of(const struct world *world, const struct python *python)
{
    struct version release = version_parse(python ? python->tag + strlen("python") : NULL);
    return (struct marker_setting){
        world->system, loader_native_machine(world) == MACHINE_AARCH64 ? "aarch64" : "x86_64",
        .python = release.count == 2 ? text_format(world->arena, "%s", release.text) : NULL};
}

static struct distributions list_if(const struct world *world, text_list sites,
                                    bool (*is_wanted)(const char *name))
{
    struct arena *arena = world->arena;
    struct distributions all = {0};
    VEC_EACH (site, sites) {
        text_list names = text_list_sorted(arena, tree_list(world->tree, *site));
        VEC_EACH (name, names) {
            struct distribution one = distribution_at(arena, *name);
            if (!one.name || (is_wanted && !is_wanted(one.name)))
                continue;
            one.info = path_join(arena, *site, *name);
            distributions_add(arena, &all, one);
        }
    }
    return all;
}

struct distributions distributions_in(const struct world *world, text_list sites)
{
    return list_if(world, sites, NULL);
}

bool distributions_read_demands(const struct world *world, const struct python *python,
                                struct distributions *distributions)
{
    size_t gaps = tree_gaps(world->tree).count;
    bool is_whole = true;
    VEC_EACH (each, distributions->list) {
        struct arena scratch = {0};
        const char *path =
            path_join(world->arena, (*each)->info,
                      text_ends_with((*each)->info, "egg-info") ? "PKG-INFO" : "METADATA");
        const char *metadata = tree_read_text(world->tree, &scratch, path);
        is_whole &= metadata || !tree_exists(world->tree, path);
        (*each)->requirements = requirements_in(world->arena, metadata);
        arena_deinit(&scratch);
    }
    distributions_link(world->arena, distributions, marker_setting_of(world, python));
    return !tree_excuse_gaps(world->tree, gaps) && is_whole;
}

const struct distributions *python_distributions(const struct world *world,
                                                 const struct python *python, bool only_for_gpus)
{
    const char *key = text_format(world->arena, "distributions %d %s", only_for_gpus,
                                  text_join(world->arena, python->sites, "\n"));
    struct distributions *all = map_get(tree_memos(world->tree), key);
    if (!all) {
        map_put(world->arena, tree_memos(world->tree), key,
                all = ARENA_NEW(world->arena, struct distributions));
        *all = list_if(world, python->sites, only_for_gpus ? is_gpu_package : NULL);
        distributions_read_demands(world, python, all);
    }
    return all;
}

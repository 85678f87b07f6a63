#include "python/distributions.h"

#include "base/path.h"
#include "base/version.h"
#include "loader/loader.h"

#include <string.h>

struct marker_setting marker_setting_of(const struct world *world, const struct python *python)
{
    struct version release = version_parse(python ? python->tag + strlen("python") : NULL);
    return (struct marker_setting){
        world->system, loader_native_machine(world) == MACHINE_AARCH64 ? "aarch64" : "x86_64",
        .python = release.count == 2 ? text_format(world->arena, "%s", release.text) : NULL};
}

// The folder is named NAME-VERSION.dist-info, or NAME-VERSION-py3.11.egg-info.
struct distributions distributions_in(const struct world *world, text_list sites)
{
    struct arena *arena = world->arena;
    struct distributions all = {0};
    VEC_EACH (site, sites) {
        text_list names = text_list_sorted(arena, tree_list(world->tree, *site));
        VEC_EACH (name, names) {
            if (!text_ends_with(*name, ".dist-info") && !text_ends_with(*name, ".egg-info"))
                continue;
            text_list parts = text_split(
                arena, text_copy(arena, *name, (size_t)(strrchr(*name, '.') - *name)), "-");
            if (!parts.count || map_get(&all.by_name, normal_package_name(arena, parts.items[0])))
                continue;
            struct distribution *distribution = ARENA_NEW(arena, struct distribution);
            *distribution = (struct distribution){normal_package_name(arena, parts.items[0]),
                                                  parts.count > 1 ? parts.items[1] : "",
                                                  .info = path_join(arena, *site, *name)};
            VEC_PUSH(arena, all.list, distribution);
            map_put(arena, &all.by_name, distribution->name, distribution);
        }
    }
    return all;
}

// What one distribution declares, as far as it has not yet been found to hold.
struct declaration {
    struct distribution *by;
    requirement_list open;
    text_list extras;
    bool is_due;
};

// An extra counts once another package asks for it, as PyTorch does for cuda-toolkit's.
static void add_demands(struct arena *arena, struct marker_setting setting,
                        struct map *declarations, struct declaration *declaration,
                        struct distributions *all)
{
    enum { MOST_EXTRAS = 64 };
    setting.extras = declaration->extras;
    declaration->is_due = false;
    requirement_list open = declaration->open;
    declaration->open = (requirement_list){0};
    VEC_EACH (requirement, open) {
        if (!marker_may_hold(requirement->marker, &setting)) {
            VEC_PUSH(arena, declaration->open, *requirement);
            continue;
        }
        struct demand demand = {declaration->by, *requirement};
        VEC_PUSH(arena, all->demands, demand);
        struct declaration *other = map_get(declarations, requirement->name);
        if (other && other != declaration)
            VEC_PUSH(arena, other->by->demands, demand);
        VEC_EACH (extra, requirement->extras) {
            if (other && other->extras.count < MOST_EXTRAS &&
                !text_list_has(other->extras, *extra)) {
                VEC_PUSH(arena, other->extras, *extra);
                other->is_due = true;
            }
        }
    }
}

bool distributions_read_demands(const struct world *world, const struct python *python,
                                struct distributions *distributions)
{
    struct arena *arena = world->arena;
    struct map declarations = {0};
    size_t gaps = tree_gaps(world->tree).count;
    bool is_whole = true;
    VEC_EACH (each, distributions->list) {
        struct arena scratch = {0};
        const char *path =
            path_join(arena, (*each)->info,
                      text_ends_with((*each)->info, "egg-info") ? "PKG-INFO" : "METADATA");
        const char *metadata = tree_read_text(world->tree, &scratch, path);
        is_whole &= metadata || !tree_exists(world->tree, path);
        struct declaration *declaration = ARENA_NEW(arena, struct declaration);
        *declaration =
            (struct declaration){*each, requirements_in(arena, metadata), .is_due = true};
        map_put(arena, &declarations, (*each)->name, declaration);
        arena_deinit(&scratch);
    }
    struct marker_setting setting = marker_setting_of(world, python);
    for (bool has_more = true; has_more;) {
        has_more = false;
        VEC_EACH (each, distributions->list) {
            struct declaration *declaration = map_get(&declarations, (*each)->name);
            has_more |= declaration->is_due;
            if (declaration->is_due)
                add_demands(arena, setting, &declarations, declaration, distributions);
        }
    }
    return !tree_excuse_gaps(world->tree, gaps) && is_whole;
}

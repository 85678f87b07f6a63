#include "packages/distribution.h"

#include "base/path.h"

#include <string.h>

// The folder is named NAME-VERSION.dist-info, or NAME-VERSION-py3.11.egg-info.
struct distribution distribution_at(struct arena *arena, const char *info)
{
    const char *name = path_name(info);
    if (!text_ends_with(name, ".dist-info") && !text_ends_with(name, ".egg-info"))
        return (struct distribution){0};
    text_list parts =
        text_split(arena, text_copy(arena, name, (size_t)(strrchr(name, '.') - name)), "-");
    return (struct distribution){parts.count ? normal_package_name(arena, parts.items[0]) : NULL,
                                 parts.count > 1 ? parts.items[1] : "", .info = info};
}

void distributions_add(struct arena *arena, struct distributions *all, struct distribution one)
{
    if (map_get(&all->by_name, one.name))
        return;
    struct distribution *kept = ARENA_NEW(arena, struct distribution);
    *kept = one;
    VEC_PUSH(arena, all->list, kept);
    map_put(arena, &all->by_name, kept->name, kept);
}

// What one distribution declares, as far as it has not yet been found to hold.
struct declaration {
    struct distribution *by;
    requirement_list open;
    text_list extras;
    bool is_due;
};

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
        enum truth holds = marker_holds(requirement->marker, &setting);
        if (holds == IS_FALSE) {
            VEC_PUSH(arena, declaration->open, *requirement);
            continue;
        }
        struct demand demand = {declaration->by, *requirement, holds == IS_TRUE};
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

void distributions_link(struct arena *arena, struct distributions *all,
                        struct marker_setting setting)
{
    struct map declarations = {0};
    VEC_EACH (each, all->list) {
        struct declaration *declaration = ARENA_NEW(arena, struct declaration);
        *declaration = (struct declaration){*each, (*each)->requirements, .is_due = true};
        map_put(arena, &declarations, (*each)->name, declaration);
    }
    for (bool has_more = true; has_more;) {
        has_more = false;
        VEC_EACH (each, all->list) {
            struct declaration *declaration = map_get(&declarations, (*each)->name);
            has_more |= declaration->is_due;
            if (declaration->is_due)
                add_demands(arena, setting, &declarations, declaration, all);
        }
    }
}

const struct distribution *demand_author(const struct demand *demand)
{
    const struct distribution *by = demand->by;
    return text_equal(by->name, "cuda-toolkit") && by->demands.count ? by->demands.items[0].by : by;
}

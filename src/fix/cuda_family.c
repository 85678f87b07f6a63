// RAPIDS has a whole family of packages for each CUDA major, and one cannot be replaced alone.
#include "base/regex.h"
#include "fix/harm.h"
#include "python/distributions.h"

static const struct cuda_families_row *family_of(struct arena *arena, const char *name)
{
    FOR_EACH_ROW (row, cuda_families) {
        if (text_equal(name, text_format(arena, "%s-cu13", row->package)))
            return row;
    }
    return NULL;
}

static void add_required(struct arena *arena, const struct distributions *all, const char *name,
                         struct map *seen, text_list *required)
{
    if (!map_get(&all->by_name, name) || !map_add_once(arena, seen, required, name))
        return;
    VEC_EACH (demand, all->demands) {
        if (text_equal(demand->by->name, name))
            add_required(arena, all, demand->requirement.name, seen, required);
    }
}

bool choose_cuda_family(const struct package_search *search, struct fix *fix)
{
    struct arena *arena = search->world->arena;
    const struct owner *owner = &fix->wanted.build->owner;
    if (!owner_is_wheel(owner) || search->context->driver.cuda.part[0] != 12 ||
        !cuda_fits(search->context, version_parse("12.9")))
        return false;
    const struct distributions *all =
        python_distributions(search->world, search->diagnosis->examination.python, false);
    struct map seen = {0};
    text_list family = {0};
    text_list wanted = {0};
    bool is_known = true;
    VEC_EACH (each, all->list) {
        const struct cuda_families_row *row = family_of(arena, (*each)->name);
        bool is_chief = row;
        VEC_EACH (demand, (*each)->demands)
            is_chief &= !text_ends_with(demand->by->name, "-cu13");
        if (!is_chief)
            continue;
        add_required(arena, all, (*each)->name, &seen, &family);
        struct version release = version_parse((*each)->version);
        is_known &= version_at_least(release, version_parse(row->first)) &&
                    version_at_least(version_parse(row->last), release);
        VEC_PUSH(arena, wanted,
                 text_format(arena, "%s-cu12==%s.*", row->package, version_cut(release, 2).text));
    }
    if (!map_get(&seen, normal_package_name(arena, owner->package)))
        return false;
    fix->effort = EFFORT_FRAMEWORK;
    fix->is_for_all = true;
    fix->summary = CURE_TEXT(
        search->context, "install-cuda-12-family", "packages",
        text_join(arena, regex_all(arena, "([-\\w]+)==", text_join(arena, wanted, " ")), "`, `"));
    const char *harm = NULL;
    text_list words = installer_words(search, owner, "uninstall");
    VEC_EACH (name, family) {
        if (!regex_first(arena, "(-cu13\\z|-cuda13x\\z|\\Acuda-|\\Anvidia-(?!ml-))", *name))
            continue;
        const struct distribution *leaving = map_get(&all->by_name, *name);
        VEC_EACH (demand, leaving->demands) {
            if (!map_get(&seen, demand->by->name))
                harm = demand_breached(arena, demand);
        }
        VEC_PUSH(arena, words, *name);
    }
    if (harm)
        withhold(search, fix, harm);
    if (harm || !is_known)
        return true;
    VEC_PUSH(arena, fix->steps, words);
    words = installer_words(search, owner, "install");
    add_words(arena, &words, text_join(arena, wanted, " "));
    VEC_PUSH(arena, fix->steps, words);
    return true;
}

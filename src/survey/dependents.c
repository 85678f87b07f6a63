#include "survey/dependents.h"

#include "base/path.h"
#include "base/regex.h"
#include "formats/rpmdb.h"
#include "python/distributions.h"

#include <string.h>

// Of one package database.
struct needs_index {
    struct map users; // a package's name to the text_list of those that need it
    bool is_whole;
};

static void add_need(struct arena *arena, struct needs_index *index, const char *user,
                     const char *needed)
{
    text_list *users = map_get(&index->users, needed);
    if (!users)
        map_put(arena, &index->users, needed, users = ARENA_NEW(arena, text_list));
    if (!users->count || !text_equal(users->items[users->count - 1], user))
        VEC_PUSH(arena, *users, user);
}

static bool is_listed_whole(const struct world *world, const char *folder)
{
    const struct listing *listing =
        tree_hides(world->tree, folder) ? NULL : tree_find(world->tree, folder)->listing;
    return listing && !listing->is_private;
}

static void index_site(const struct world *world, const char *site, struct needs_index *index)
{
    struct distributions all = distributions_in(world, (text_list){&site, 1, 1});
    index->is_whole = distributions_read_demands(world, NULL, &all) && is_listed_whole(world, site);
    VEC_EACH (demand, all.demands)
        add_need(world->arena, index, demand->by->name, demand->requirement.name);
}

// A record past the limit on text must not withdraw the whole answer.
static const char *read_if_small(const struct world *world, struct arena *arena, const char *path)
{
    struct binary *file = binary_at(world->tree, path);
    return file && binary_header(file)->source->size <= TREE_MAX_TEXT_BYTES
               ? tree_read_text(world->tree, arena, path)
               : NULL;
}

static void index_conda(const struct world *world, const char *folder, struct needs_index *index)
{
    struct arena *arena = world->arena;
    text_list records = tree_glob(world->tree, folder, "*.json");
    index->is_whole = is_listed_whole(world, folder);
    VEC_EACH (record, records) {
        struct arena scratch = {0};
        const char *text = read_if_small(world, &scratch, *record);
        const char *user = regex_first(arena, "(.*)-[^-]*-[^-]*\\z", path_name(*record));
        text_list needed =
            regex_all(arena, "[\\[,]\\s*\"([-\\w.]+)", regex_first(&scratch, CONDA_DEPENDS, text));
        index->is_whole &= text != NULL;
        for (size_t i = 0; user && i < needed.count; i++)
            add_need(arena, index, user, needed.items[i]);
        arena_deinit(&scratch);
    }
}

static void index_dpkg(const struct world *world, const char *path, struct needs_index *index)
{
    struct arena *arena = world->arena;
    const char *status = read_if_small(world, arena, path);
    index->is_whole = status || tree_find(world->tree, path)->presence == ABSENT;
    text_list lines = regex_all(arena, "^((?:Package|(?:Pre-)?Depends): .*)", status);
    const char *user = "";
    VEC_EACH (line, lines) {
        if (text_starts_with(*line, "Package: ")) {
            user = text_after(*line, "Package: ");
            continue;
        }
        text_list choices = text_words(arena, strchr(*line, ' '), ",|");
        VEC_EACH (choice, choices) {
            const char *name = *choice + strspn(*choice, " ");
            add_need(arena, index, user, text_copy(arena, name, strcspn(name, " :(")));
        }
    }
}

bool find_dependents(const struct world *world, const struct owner *owner, const char *path,
                     text_list *dependents)
{
    struct arena *arena = world->arena;
    if (text_equal(owner->manager, "rpm")) {
        const char *key = text_format(arena, RPMDB_USERS_OF "%s", owner->package);
        *dependents = text_words(arena, map_get(owners_of(world)->rpm_files, key), ",");
        return true;
    }
    if (text_equal(owner->manager, "nvidia-installer"))
        return true;
    const char *site = regex_first(arena, "(?s)\\A(.*-packages)/", path);
    // conda has also installed some of what lies in a site.
    if (site && !owner_is_wheel(owner))
        return false;
    const char *place = site            ? site
                        : owner->prefix ? path_join(arena, owner->prefix, "conda-meta")
                                        : "/var/lib/dpkg/status";
    const char *key = text_format(arena, "needs %s", place);
    struct needs_index *index = map_get(tree_memos(world->tree), key);
    if (!index) {
        map_put(arena, tree_memos(world->tree), key, index = ARENA_NEW(arena, struct needs_index));
        size_t gaps = tree_gaps(world->tree).count;
        (site ? index_site : owner->prefix ? index_conda : index_dpkg)(world, place, index);
        index->is_whole &= !tree_excuse_gaps(world->tree, gaps);
    }
    const text_list *users =
        map_get(&index->users, site ? normal_package_name(arena, owner->package) : owner->package);
    *dependents = users ? text_list_sorted(arena, *users) : (text_list){0};
    return index->is_whole;
}

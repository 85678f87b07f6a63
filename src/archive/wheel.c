// A wheel's files, laid over a tree where pip would put them.
#include "archive/archive.h"
#include "archive/catalog.h"
#include "archive/wheel_tags.h"
#include "base/path.h"
#include "base/regex.h"
#include "examine/target.h"
#include "packages/requirement.h"

#include <string.h>

struct installed {
    struct storage storage;
    struct arena *arena;
    struct storage *below;
    struct catalog *catalog; // holds the wheel's files at their paths in the tree
    const char *folder;
    bool is_alone;      // the folder is the wheel's own, and is not among packages
    struct map removed; // the files and metadata of the release that is installed
    text_list data;     // the files that pip would put under the prefix
};

static const char *add_member(void *context, const struct member *member)
{
    struct installed *installed = context;
    struct arena scratch = {0};
    const char *data = regex_first(&scratch, "\\A[^/]+\\.data/(?:pure|plat)lib/(.*)", member->path);
    struct member moved = *member;
    moved.path = text_format(&scratch, "%s/%s", installed->folder, data ? data : member->path);
    if (text_contains(member->path, ".data/data/"))
        VEC_PUSH(installed->arena, installed->data,
                 text_format(installed->arena, "%s", moved.path));
    const char *fault =
        regex_first(&scratch, "((?:\\A|/)\\.\\.(?:/|\\z))", member->path)
            ? text_format(installed->arena, "has a member outside it, `%s`", member->path)
            : catalog_add(installed->catalog, &moved);
    arena_deinit(&scratch);
    return fault;
}

static bool wheel_has(const struct installed *installed, const char *path)
{
    struct node node = {.path = path};
    struct storage *own = catalog_storage(installed->catalog);
    own->describe(own, &node);
    return node.presence == PRESENT;
}

static bool is_removed(const struct installed *installed, const char *path)
{
    return map_get(&installed->removed, path) ||
           (installed->is_alone &&
            (text_equal(path, installed->folder) || path_is_under(path, installed->folder)));
}

// pip first takes away the files that another release of it has recorded.
static void remove_old_release(struct installed *installed, struct tree *below, const char *info)
{
    struct arena *arena = installed->arena;
    const char *name = normal_package_name(arena, regex_first(arena, "([^-]*)", info));
    text_list infos = tree_glob(below, installed->folder, "*-info");
    VEC_EACH (old, infos) {
        if (!text_equal(normal_package_name(arena, regex_first(arena, "([^-]*)", path_name(*old))),
                        name))
            continue;
        text_list files = regex_all(arena, "^([^,\\n]+)",
                                    tree_read_text(below, arena, path_join(arena, *old, "RECORD")));
        VEC_PUSH(arena, files, *old);
        VEC_EACH (file, files)
            map_put(arena, &installed->removed, path_join(arena, installed->folder, *file),
                    installed);
    }
}

static struct storage *storage_of(struct storage *storage, const char *path)
{
    const struct installed *installed = (struct installed *)storage;
    bool is_within = path_is_under(path, installed->folder);
    return is_removed(installed, path) || (is_within && wheel_has(installed, path))
               ? catalog_storage(installed->catalog)
               : installed->below;
}

static void describe(struct storage *storage, struct node *node)
{
    struct storage *holder = storage_of(storage, node->path);
    holder->describe(holder, node);
}

static struct listing list(struct storage *storage, const char *path)
{
    const struct installed *installed = (struct installed *)storage;
    struct storage *own = catalog_storage(installed->catalog);
    struct node old = {ABSENT, .path = path};
    if (!is_removed(installed, path))
        installed->below->describe(installed->below, &old);
    struct listing below = old.presence == PRESENT && old.kind == NODE_FOLDER
                               ? installed->below->list(installed->below, path)
                               : (struct listing){0};
    struct listing listing =
        wheel_has(installed, path) ? own->list(own, path) : (struct listing){0};
    listing.was_refused = below.was_refused;
    VEC_EACH (name, below.names) {
        const char *inner = path_join(installed->arena, path, *name);
        if (!wheel_has(installed, inner) && !is_removed(installed, inner))
            VEC_PUSH(installed->arena, listing.names, *name);
    }
    return listing;
}

static struct source *open_file(struct storage *storage, const char *path)
{
    struct storage *holder = storage_of(storage, path);
    return holder->open(holder, path);
}

static bool may_use(struct storage *storage, const char *path)
{
    struct storage *holder = storage_of(storage, path);
    return holder->may_use(holder, path);
}

// Stores NULL if the world has no Python of its own.
static const char *find_python(const struct world *world, const char *named, struct python **python)
{
    struct target target;
    const char *error = target_resolve(world, named, &target);
    if (!error && target.kind != TARGET_PYTHON)
        error = text_format(world->arena, "`%s` is not a Python", target.path);
    *python = error ? NULL : ARENA_NEW(world->arena, struct python);
    if (*python)
        python_read(world, target.python, *python);
    return named ? error : NULL;
}

static const char *site_of(const struct world *world, const struct python *python)
{
    VEC_EACH (site, python->sites) {
        if (text_ends_with(*site, "-packages") && *site != python->user_site)
            return tree_find(world->tree, *site)->path;
    }
    return NULL;
}

static void settle_place(const struct world *world, const struct python *python, bool is_named,
                         struct wheel *wheel)
{
    wheel->refusal = wheel_platform_refusal(world, wheel->name, &wheel->needs_newer_libc);
    if (!wheel->refusal && python) {
        wheel->refusal = wheel_python_refusal(world->arena, wheel->name, python);
        wheel->suits_another_python = wheel->refusal && !is_named;
    }
    const char *site = python && !wheel->refusal ? site_of(world, python) : NULL;
    wheel->folder = site ? site : wheel->folder;
    wheel->python = site ? python->executable : NULL;
}

const char *wheel_open(struct world *world, const char *path, const char *python_word,
                       struct progress *progress, struct archive_files *files)
{
    struct arena *arena = world->arena;
    struct node *file = tree_find(world->tree, path);
    struct source *source = tree_is_file(world->tree, path) ? tree_open(world->tree, file) : NULL;
    struct python *python = NULL;
    const char *error =
        source ? find_python(world, python_word, &python)
               : text_format(arena, "`%s` %s", path, tree_problem_text(world->tree, path));
    if (error)
        return error;
    struct wheel *wheel = ARENA_NEW(arena, struct wheel);
    *wheel = (struct wheel){path_name(path), .folder = file->path};
    settle_place(world, python, python_word, wheel);

    struct installed *installed = ARENA_NEW(arena, struct installed);
    *installed =
        (struct installed){{describe, list, open_file, may_use, tree_read_errors(world->tree)},
                           arena,
                           world->tree->storage,
                           catalog_new(arena),
                           wheel->folder,
                           .is_alone = !wheel->python};
    struct unpacker unpacker = {arena, progress, .title = "the wheel"};
    error = archive_read(&unpacker, source, ARCHIVE_WHEEL, add_member, installed);
    files->spools[2] = unpacker.spool;
    struct tree own = {arena, .storage = catalog_storage(installed->catalog)};
    text_list infos = error ? (text_list){0} : tree_glob(&own, wheel->folder, "*.dist-info");
    if (!infos.count)
        return text_format(arena, "`%s` %s", path,
                           error ? error : "is no wheel: it has no .dist-info");
    const char *metadata =
        tree_read_text(&own, arena, path_join(arena, infos.items[0], "METADATA"));
    remove_old_release(installed, world->tree, path_name(infos.items[0]));
    wheel->tops = tree_list(&own, wheel->folder);
    wheel->data = installed->data;
    wheel_read_requirements(world, wheel->python ? python : NULL, metadata, wheel);
    if (wheel->python) {
        wheel->refusal = wheel_release_refusal(arena, metadata, python);
        wheel->suits_another_python = wheel->refusal && !python_word;
    }

    world->tree = tree_new(arena, &installed->storage, world->tree->ignores_case);
    world->wheel = wheel;
    return NULL;
}

#include "survey/places.h"

#include "base/path.h"
#include "base/regex.h"
#include "loader/glibc/ldconfig.h"
#include "world/layout.h"

#include <string.h>

static const char *const PREFIX_VARIABLES[] = {"CUDA_HOME",    "CUDA_PATH",   "CUDNN_PATH",
                                               "CONDA_PREFIX", "VIRTUAL_ENV", "MAMBA_ROOT_PREFIX"};

struct search {
    const struct world *world;
    struct progress *progress;
    place_list *places;
    struct map seen_roots;
    struct map seen_folders;
    size_t entries;
};

const char *environment_kind(const struct world *world, const char *folder)
{
    return tree_exists(world->tree, path_join(world->arena, folder, "conda-meta"))   ? "conda"
           : tree_exists(world->tree, path_join(world->arena, folder, "pyvenv.cfg")) ? "venv"
                                                                                     : NULL;
}

static void add_folders(struct search *search, struct place *place, text_list folders)
{
    const struct world *world = search->world;
    VEC_EACH (folder, folders) {
        const char *path = tree_find(world->tree, *folder)->path;
        if (tree_is_folder(world->tree, path) && !map_get(&search->seen_folders, path))
            VEC_PUSH(world->arena, place->folders, path);
        map_put(world->arena, &search->seen_folders, path, search);
    }
}

static void add_sites(struct search *search, struct place *place, const char *prefix)
{
    text_list sites = layout_find(search->world, prefix, layout_of(search->world)->sites);
    VEC_EACH (site, sites)
        add_folders(search, place,
                    layout_find(search->world, *site, layout_of(search->world)->in_site));
}

// An installation is read where such files go, which is far quicker than a walk.
static void add_prefix(struct search *search, const char *path, const char *usual_kind)
{
    const struct world *world = search->world;
    const char *root = tree_find(world->tree, path)->path;
    if (!tree_is_folder(world->tree, root) || map_get(&search->seen_roots, root))
        return;
    map_put(world->arena, &search->seen_roots, root, search);
    search->progress->tell(search->progress, root);
    const char *kind = environment_kind(world, root);
    struct place place = {root, .kind = kind ? kind : usual_kind};
    add_folders(search, &place,
                layout_find(search->world, root, layout_of(search->world)->in_prefix));
    add_sites(search, &place, root);
    VEC_PUSH(world->arena, *search->places, place);
    text_list inner = layout_find(search->world, root, "envs/*");
    VEC_EACH (environment, inner)
        add_prefix(search, *environment, "conda");
}

static void add_prefixes(struct search *search, text_list roots, const char *usual_kind)
{
    VEC_EACH (root, roots)
        add_prefix(search, world_path(search->world, *root), usual_kind);
}

static void add_plain_folder(struct search *search, const char *path)
{
    struct place place = {tree_find(search->world->tree, path)->path, .kind = "folder"};
    add_folders(search, &place, (text_list){&path, 1, 1});
    VEC_PUSH(search->world->arena, *search->places, place);
}

static void add_system(struct search *search)
{
    const struct world *world = search->world;
    struct place system = {world->windows_folder ? world->windows_folder : "/usr",
                           .kind = "system"};
    map_put(world->arena, &search->seen_roots, "/usr", search);
    map_put(world->arena, &search->seen_roots, "/usr/local", search);
    add_folders(search, &system, loader_default_folders(world->tree));
    add_folders(
        search, &system,
        layout_find(search->world, world_root(world), layout_of(search->world)->system_folders));
    add_folders(search, &system,
                layout_find(search->world, "/usr/lib/python3/dist-packages",
                            layout_of(search->world)->in_site));
    add_sites(search, &system, "/usr");
    add_sites(search, &system, "/usr/local");
    VEC_PUSH(world->arena, *search->places, system);
}

static void add_usual(struct search *search)
{
    const struct world *world = search->world;
    add_prefixes(search,
                 layout_find(search->world, world_root(world), layout_of(search->world)->toolkits),
                 "toolkit");
    add_system(search); // second, since it holds links into the toolkits
    for (size_t i = 0; i < COUNT_OF(PREFIX_VARIABLES); i++)
        add_prefixes(search,
                     text_words(world->arena, world_variable(world, PREFIX_VARIABLES[i]), "\n"),
                     "toolkit");
    add_prefixes(search,
                 layout_find(search->world, world_root(world), layout_of(world)->environments),
                 "conda");
    const char *home = world_home(world);
    if (text_starts_with(home, "/")) {
        add_prefixes(search, layout_find(search->world, home, layout_of(search->world)->at_home),
                     "python");
        const char *known = tree_read_text(
            world->tree, world->arena, path_join(world->arena, home, ".conda/environments.txt"));
        add_prefixes(search, regex_all(world->arena, "^\\h*((?:/|\\w:).*?)\\h*$", known), "conda");
    }
    const char *pyenv = world_variable(world, "PYENV_ROOT");
    if (text_is_set(pyenv))
        add_prefixes(search, layout_find(search->world, world_path(world, pyenv), "versions/*"),
                     "python");
}

static void add_search_paths(struct search *search)
{
    const struct world *world = search->world;
    text_list programs = world_path_list(world, world_variable(world, "PATH"));
    VEC_EACH (folder, programs) {
        const char *path = world_path(world, *folder);
        const char *nvcc =
            path_join(world->arena, path, world->system == SYSTEM_WINDOWS ? "nvcc.exe" : "nvcc");
        const char *root = path_parent(world->arena, path);
        if (tree_is_file(world->tree, nvcc))
            add_prefix(search,
                       path_parent(world->arena,
                                   path_parent(world->arena, tree_find(world->tree, nvcc)->path)),
                       "toolkit");
        if (environment_kind(world, root))
            add_prefix(search, root, "python");
    }
    text_list folders =
        text_words(world->arena, world_variable(world, SYSTEMS[world->system].library_variable),
                   world->system == SYSTEM_LINUX ? ":;" : SYSTEMS[world->system].separator);
    text_list configured = ldconfig_folders(world);
    VEC_EACH (folder, configured)
        VEC_PUSH(world->arena, folders, *folder);
    VEC_EACH (folder, folders)
        add_plain_folder(search, world_path(world, *folder));
}

// To ask about each name would be most of a walk's time, and most names say that they are files.
static bool is_named_as_a_file(const char *name)
{
    static const char endings[] =
        ".py.pyc.pyi.h.hpp.c.cpp.cu.cuh.o.a.so.txt.md.json.html.png.jpg.xml.gz.csv.npy.";
    const char *dot = strrchr(name, '.');
    const char *match = dot && dot != name ? strstr(endings, dot) : NULL;
    return match && match[strlen(dot)] == '.';
}

static size_t count_slashes(const char *path)
{
    size_t count = 0;
    for (; *path; path++)
        count += *path == '/';
    return count;
}

// Links to folders are not followed, so the walk cannot circle. Returns the limit that it passes.
static const char *walk(struct search *search, const char *start)
{
    const struct world *world = search->world;
    struct place place = {start, .kind = "folder"};
    text_list pending = {0};
    VEC_PUSH(world->arena, pending, start);
    while (pending.count) {
        const char *folder = pending.items[--pending.count];
        text_list names = tree_list(world->tree, folder);
        search->progress->tell(search->progress, folder);
        search->entries += names.count;
        if (search->entries > PLACES_MAX_ENTRIES)
            return text_format(world->arena, "holds more than %d files; name folders inside it",
                               PLACES_MAX_ENTRIES);
        if (count_slashes(folder + strlen(start)) > TREE_MAX_WALK_DEPTH)
            return text_format(world->arena, "passes the limit of %d folders within one another",
                               TREE_MAX_WALK_DEPTH);
        if (text_list_has(names, "conda-meta") || text_list_has(names, "pyvenv.cfg")) {
            add_prefix(search, folder, "python");
            continue;
        }
        add_folders(search, &place, (text_list){&folder, 1, 1});
        VEC_EACH (name, names) {
            const char *path =
                is_named_as_a_file(*name) ? NULL : path_join(world->arena, folder, *name);
            const struct node *node = path ? tree_find_link(world->tree, path) : NULL;
            if (node && node->presence == PRESENT && node->kind == NODE_FOLDER &&
                !text_equal(path, "/proc") && !text_equal(path, "/sys") &&
                !text_equal(path, "/dev"))
                VEC_PUSH(world->arena, pending, path);
        }
    }
    place.folders = text_list_sorted(world->arena, place.folders);
    VEC_PUSH(world->arena, *search->places, place);
    return NULL;
}

const char *find_places(const struct world *world, text_list named, struct progress *progress,
                        place_list *places)
{
    struct search search = {world, progress, .places = places};
    add_usual(&search);
    VEC_EACH (word, named) {
        const char *path = world_path(world, *word);
        tree_list(world->tree, path);
        if (tree_find(world->tree, path)->presence == UNRECORDED ||
            tree_read_error_at(world->tree, path))
            return text_format(world->arena, "`%s` %s", path, tree_problem_text(world->tree, path));
        if (!tree_is_folder(world->tree, path) || tree_hides(world->tree, path))
            return text_format(world->arena, "`%s` is not a folder that this user can read", path);
        const char *limit = walk(&search, tree_find(world->tree, path)->path);
        if (limit)
            return text_format(world->arena, "`%s` %s", path, limit);
    }
    add_search_paths(&search);
    return NULL;
}

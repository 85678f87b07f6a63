#include "python/project.h"

#include "base/path.h"
#include "base/regex.h"
#include "python/poetry.h"
#include "world/layout.h"

#include <string.h>

enum { LARGEST_PROJECT_FOLDER = 5000 };

// The first of these files that a folder has says who manages it.
static const struct {
    const char *file;
    enum manager manager;
} MARKERS[] = {
    {"uv.lock", MANAGER_UV},
    {"poetry.lock", MANAGER_POETRY},
    {"pixi.lock", MANAGER_PIXI},
    {"pixi.toml", MANAGER_PIXI},
    {"environment.yml", MANAGER_CONDA},
    {"environment.yaml", MANAGER_CONDA},
    {"pyproject.toml", MANAGER_NONE},
    {"setup.py", MANAGER_NONE},
    {"requirements.txt", MANAGER_NONE},
};

static bool has(const struct world *world, const char *folder, const char *name)
{
    return tree_exists(world->tree, path_join(world->arena, folder, name));
}

bool folder_is_environment(const struct world *world, const char *folder)
{
    return folder && (has(world, folder, "pyvenv.cfg") || has(world, folder, "conda-meta"));
}

static const char *marker_of(const struct world *world, const char *folder, enum manager *manager)
{
    for (size_t i = 0; i < COUNT_OF(MARKERS); i++) {
        *manager = MARKERS[i].manager;
        if (has(world, folder, MARKERS[i].file))
            return path_join(world->arena, folder, MARKERS[i].file);
    }
    return NULL;
}

const char *conda_environment_named(const struct world *world, const char *name)
{
    struct arena *arena = world->arena;
    const char *home = world_home(world);
    const char *active = world_path_variable(world, "CONDA_PREFIX");
    const char *mamba = world_path_variable(world, "MAMBA_ROOT_PREFIX");
    text_list folders = world_path_list(world, world_variable(world, "CONDA_ENVS_PATH"));
    if (active)
        VEC_PUSH(arena, folders,
                 text_ends_with(path_parent(arena, active), "/envs")
                     ? path_parent(arena, active)
                     : path_join(arena, active, "envs"));
    if (mamba)
        VEC_PUSH(arena, folders, path_join(arena, mamba, "envs"));
    text_list known =
        home ? regex_all(arena, "^(.*[/\\\\]envs)[/\\\\][^/\\\\\\n]+$",
                         tree_read_text(world->tree, arena,
                                        path_join(arena, home, ".conda/environments.txt")))
             : (text_list){0};
    VEC_EACH (folder, known)
        VEC_PUSH(arena, folders, world_path(world, *folder));
    const text_list bases[] = {
        layout_find(world, home, home ? layout_of(world)->at_home : NULL),
        layout_find(world, world_root(world), layout_of(world)->environments)};
    for (size_t i = 0; i < COUNT_OF(bases); i++) {
        VEC_EACH (base, bases[i])
            VEC_PUSH(arena, folders, path_join(arena, *base, "envs"));
    }
    VEC_EACH (folder, folders) {
        if (folder_is_environment(world, path_join(arena, *folder, name)))
            return path_join(arena, *folder, name);
    }
    return NULL;
}

static const char *conda_environment_of(const struct world *world, const char *file)
{
    const char *text = tree_read_text(world->tree, world->arena, file);
    const char *name = regex_first(world->arena, "^name\\h*:\\h*[\"']?([-\\w.+]+)", text);
    const char *named = name ? conda_environment_named(world, name) : NULL;
    const char *prefix =
        regex_first(world->arena, "^prefix\\h*:\\h*[\"']?(/[^\"'#\\n]*[^\"'#\\s])", text);
    return named ? named : folder_is_environment(world, prefix) ? prefix : NULL;
}

// One of the usual names, or else the only environment that the folder holds.
static const char *environment_in(const struct world *world, const char *folder)
{
    static const char *const usual[] = {".venv", "venv",   "env",
                                        ".env",  ".conda", ".pixi/envs/default"};
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        if (folder_is_environment(world, path_join(world->arena, folder, usual[i])))
            return path_join(world->arena, folder, usual[i]);
    }
    struct world unrecorded = world_unrecorded(world);
    text_list names = tree_list(unrecorded.tree, folder);
    text_list found = {0};
    for (size_t i = 0; i < names.count && names.count <= LARGEST_PROJECT_FOLDER; i++) {
        const char *path = path_join(world->arena, folder, names.items[i]);
        if (folder_is_environment(&unrecorded, path))
            VEC_PUSH(world->arena, found, path);
    }
    if (found.count != 1)
        return NULL;
    tree_list(world->tree, folder);
    return folder_is_environment(world, found.items[0]) ? found.items[0] : NULL;
}

static struct project project_at(const struct world *world, const char *folder)
{
    struct project project = {.folder = folder};
    const char *marker = marker_of(world, folder, &project.manager);
    const char *chosen = world_variable(world, "UV_PROJECT_ENVIRONMENT");
    if (project.manager == MANAGER_UV && text_is_set(chosen))
        project.prefix = path_join(world->arena, folder, chosen);
    if (project.manager == MANAGER_PIXI)
        project.prefix = path_join(world->arena, folder, ".pixi/envs/default");
    if (!folder_is_environment(world, project.prefix))
        project.prefix = environment_in(world, folder);
    if (!project.prefix && project.manager == MANAGER_CONDA)
        project.prefix = conda_environment_of(world, marker);
    if (!project.prefix && project.manager == MANAGER_POETRY)
        project.prefix = poetry_environment(world, folder);
    return marker || project.prefix ? project : (struct project){0};
}

// A home, or a folder such as /opt, holds environments that belong to no project.
static bool is_shared(const struct world *world, const char *folder)
{
    return text_equal(folder, world_root(world)) || text_equal(folder, "/") ||
           (world_home(world) &&
            tree_find(world->tree, world_home(world)) == tree_find(world->tree, folder)) ||
           regex_first(world->arena, "\\A(/opt|/usr(?:/local)?|/tmp|/home|/srv|/mnt)\\z", folder);
}

struct project project_find(const struct world *world, const char *folder, bool climbs)
{
    size_t gaps = tree_gaps(world->tree).count;
    struct project nearest = {0};
    for (bool is_first = true; !nearest.prefix;
         folder = path_parent(world->arena, folder), is_first = false) {
        bool is_top = is_shared(world, folder);
        struct project project =
            is_top && !is_first ? (struct project){0} : project_at(world, folder);
        // A member of a workspace has its own pyproject.toml, and the environment of its top.
        if (project.prefix ? !is_top || text_ends_with(project.prefix, "venv") : !nearest.folder)
            nearest = project;
        if (is_top || !climbs || project.manager || has(world, folder, ".git"))
            break;
    }
    tree_excuse_gaps(world->tree, gaps);
    return nearest;
}

struct project project_of_environment(const struct world *world, const char *prefix)
{
    const char *folder =
        regex_first(world->arena, "(?s)\\A(.+)/(?:\\.venv|\\.pixi/envs/default)\\z", prefix);
    struct project project = folder ? project_find(world, folder, false) : (struct project){0};
    return project.manager && text_equal(project.prefix, prefix) ? project : (struct project){0};
}

bool folder_holds_python(const struct world *world, const char *folder)
{
    text_list names = tree_list(world_unrecorded(world).tree, folder);
    VEC_EACH (name, names) {
        // A snapshot then records the one name that settles it.
        if (text_ends_with(*name, ".py") || text_ends_with(*name, ".ipynb"))
            return tree_list(world->tree, folder).count && has(world, folder, *name);
    }
    return project_find(world, folder, false).folder;
}

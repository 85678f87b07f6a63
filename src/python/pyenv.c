#include "python/pyenv.h"

#include "base/path.h"
#include "base/regex.h"
#include "python/python.h"

#include <string.h>

const char *pyenv_root_of_shim(const struct world *world, const char *path)
{
    const char *script = tree_read_text(world->tree, world->arena, path);
    bool is_shim = regex_first(world->arena, "^exec (.*pyenv)\"? exec ", script);
    return is_shim ? regex_first(world->arena, "^export PYENV_ROOT=\"(/.*)\"$", script) : NULL;
}

static text_list selected_versions(const struct world *world, const char *root, doubt_list *doubts)
{
    struct arena *arena = world->arena;
    if (text_is_set(world_variable(world, "PYENV_VERSION")))
        return text_words(arena, world_variable(world, "PYENV_VERSION"), ":");
    const char *start = world_variable(world, "PYENV_DIR");
    const char *folder = text_is_set(start) ? world_path(world, start) : world->working_folder;
    while (!tree_is_file(world->tree, path_join(arena, folder, ".python-version")) &&
           !text_equal(folder, "/"))
        folder = path_parent(arena, folder);
    const char *file = path_join(arena, folder, ".python-version");
    if (!tree_is_file(world->tree, file))
        file = path_join(arena, root, "version");
    return regex_all(arena, "^\\h*([^#\\s]\\S*)", python_read_setting(world, file, doubts));
}

// A name that is not installed stands for the newest release that starts with it.
static const char *installed_version(const struct world *world, const char *versions,
                                     const char *name)
{
    struct arena *arena = world->arena;
    if (tree_is_folder(world->tree, path_join(arena, versions, name)))
        return name;
    name += text_starts_with(name, "python-") ? strlen("python-") : 0;
    const char *newest = name;
    text_list installed = tree_list(world->tree, versions);
    VEC_EACH (release, installed) {
        struct version version = version_parse(*release);
        if (text_starts_with(*release, text_format(arena, "%s.", name)) &&
            text_equal(version.text, *release) && !version_below(version, version_parse(newest)))
            newest = *release;
    }
    return newest;
}

static const char *find_outside_shims(const struct world *world, const char *root,
                                      const char *command)
{
    struct arena *arena = world->arena;
    const struct node *shims = tree_find(world->tree, path_join(arena, root, "shims"));
    text_list folders = text_split(arena, world_variable(world, "PATH"), ":");
    text_list others = {0};
    VEC_EACH (folder, folders) {
        if (tree_find(world->tree, world_path(world, *folder)) != shims)
            VEC_PUSH(arena, others, *folder);
    }
    struct world without = *world;
    without.environment = environment_with(arena, world->environment, "PATH",
                                           folders.count ? text_join(arena, others, ":") : NULL);
    return world_find_command(&without, command);
}

const char *pyenv_which(const struct world *world, const char *root, const char *command,
                        doubt_list *doubts)
{
    struct arena *arena = world->arena;
    const char *versions = path_join(arena, root, "versions");
    text_list names = selected_versions(world, root, doubts);
    VEC_EACH (name, names) {
        const char *prefix = path_join(arena, versions, installed_version(world, versions, *name));
        const char *path = text_equal(*name, "system")
                               ? find_outside_shims(world, root, command)
                               : text_format(arena, "%s/bin/%s", prefix, command);
        if (path && tree_is_file(world->tree, path))
            return path;
        if (!text_equal(*name, "system") && !tree_is_folder(world->tree, prefix))
            return NULL;
    }
    return find_outside_shims(world, root, command);
}

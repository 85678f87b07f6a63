#include "python/conda.h"

#include "base/path.h"
#include "base/regex.h"
#include "base/windows_path.h"
#include "python/variables.h"

#include <string.h>

static void apply_json(const struct world *world, const char *path, const char *key,
                       struct environment *environment)
{
    const char *text = tree_read_text(world->tree, world->arena, path);
    json_t *document = text ? json_loads(text, 0, NULL) : NULL;
    variables_apply(world->tree, path, key ? json_object_get(document, key) : document, NULL,
                    environment);
    json_decref(document);
}

text_list conda_exports(struct arena *arena, const char *script)
{
    return regex_all(arena, "^export (\\w+=(?:\"[^\"`(\\\\\\n]*\"|[^\\s\"'`(\\\\;]*))\\h*(?:#.*)?$",
                     script);
}

static void apply_script(const struct world *world, const char *path,
                         struct environment *environment)
{
    struct arena *arena = world->arena;
    text_list exports = conda_exports(arena, tree_read_text(world->tree, arena, path));
    if (!variables_are_few(world->tree, path, exports.count))
        return;
    VEC_EACH (export, exports) {
        size_t length = strcspn(*export, "=");
        const char *value = text_join(arena, text_words(arena, *export + length + 1, "\""), "");
        *environment =
            environment_with(arena, *environment, text_copy(arena, *export, length),
                             variables_expand_in(world->tree, path, *environment, value, true));
    }
}

text_list conda_windows_folders(struct arena *arena, const char *prefix)
{
    text_list folders =
        text_words(arena, "Library/mingw-w64/bin Library/usr/bin Library/bin Scripts bin", " ");
    VEC_EACH (folder, folders)
        *folder = path_join(arena, prefix, *folder);
    return folders;
}

static const char *activated_path(const struct world *world, const char *prefix)
{
    struct arena *arena = world->arena;
    const char *path = world_variable(world, "PATH");
    if (world->system != SYSTEM_WINDOWS)
        return text_format(arena, "%s/bin:%s", prefix, path ? path : "/usr/bin:/bin");
    text_list folders = conda_windows_folders(arena, prefix);
    VEC_EACH (folder, folders)
        *folder = windows_paths_spelled(arena, *folder);
    return text_format(arena, "%s;%s;%s", windows_paths_spelled(arena, prefix),
                       text_join(arena, folders, ";"), path ? path : "");
}

struct environment conda_activate(const struct world *world, const char *prefix)
{
    struct arena *arena = world->arena;
    struct environment environment =
        environment_with(arena, world->environment, "CONDA_PREFIX", prefix);
    environment = environment_with(arena, environment, "PATH", activated_path(world, prefix));
    text_list files = tree_glob(world->tree, prefix, "etc/conda/env_vars.d/*");
    VEC_EACH (file, files)
        apply_json(world, *file, NULL, &environment);
    apply_json(world, path_join(arena, prefix, "conda-meta/state"), "env_vars", &environment);
    text_list scripts = world->system == SYSTEM_WINDOWS
                            ? (text_list){0}
                            : tree_glob(world->tree, prefix, "etc/conda/activate.d/*.sh");
    VEC_EACH (script, scripts)
        apply_script(world, *script, &environment);
    return environment;
}

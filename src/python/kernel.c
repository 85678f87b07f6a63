#include "python/kernel.h"

#include "base/path.h"
#include "base/regex.h"
#include "python/conda.h"
#include "python/variables.h"

// A bare `python` means the server's own interpreter, and a server finds the kernels of its prefix.
static const char *servers_python(const struct world *world, const char *path, const char *name,
                                  doubt_list *doubts)
{
    const char *prefix = regex_first(world->arena, "\\A(.+)/share/jupyter/kernels/", path);
    const char *python =
        prefix ? path_join(world->arena, prefix,
                           world->system == SYSTEM_WINDOWS ? "python.exe"
                                                           : path_join(world->arena, "bin", name))
               : NULL;
    if (python && world->system == SYSTEM_WINDOWS && !tree_exists(world->tree, python))
        python = path_join(world->arena, prefix, "Scripts/python.exe");
    if (python && tree_exists(world->tree, python))
        return python;
    doubt_add(world->arena, doubts, path,
              "it starts the Jupyter server's own Python, which is taken to be the one on PATH");
    return name;
}

// nb_conda_kernels starts: python -m nb_conda_kernels.runner BASE PREFIX PYTHON ...
static void read_command(const struct world *world, json_t *argv, struct kernel *kernel)
{
    enum { RUNNER_AT = 2, PREFIX_AT = 4, COMMAND_AT = 5 };
    struct arena *arena = world->arena;
    text_list words = {0};
    for (const char *word; (word = json_string_value(json_array_get(argv, words.count)));)
        VEC_PUSH(arena, words, text_format(arena, "%s", word));
    size_t at = 0;
    if (words.count > COMMAND_AT && text_equal(words.items[RUNNER_AT], "nb_conda_kernels.runner")) {
        struct world server = *world;
        server.environment = kernel->environment;
        kernel->environment = conda_activate(&server, world_path(world, words.items[PREFIX_AT]));
        at = COMMAND_AT;
    }
    kernel->command = words.count ? words.items[at] : NULL;
    for (at++; at < words.count && text_starts_with(words.items[at], "-") &&
               !text_contains(kernel->flags, "m");
         at++) {
        const char *letters = regex_first(arena, "\\A-([A-VYZa-ln-z]*m?)", words.items[at]);
        kernel->flags = text_format(arena, "%s%s", kernel->flags, letters);
    }
}

const char *kernel_read(const struct world *world, const char *path, struct kernel *kernel,
                        doubt_list *doubts)
{
    struct arena *arena = world->arena;
    struct cursor bytes = tree_read(world->tree, arena, path);
    if (bytes.overrun)
        return text_format(arena, "`%s` %s", path, tree_problem_text(world->tree, path));
    // Jupyter reads it as plain UTF-8, and so refuses a byte-order mark as well.
    json_error_t error;
    json_t *spec = json_loadb((const char *)bytes.data, bytes.size, 0, &error);
    if (!spec)
        return text_format(arena,
                           "`%s` is not JSON in UTF-8 without a byte-order mark: line %d: %s", path,
                           error.line, error.text);
    *kernel = (struct kernel){.flags = "", .environment = world->environment};
    variables_apply(world->tree, path, json_object_get(spec, "env"), &world->environment,
                    &kernel->environment);
    read_command(world, json_object_get(spec, "argv"), kernel);
    json_decref(spec);
    if (!text_is_set(kernel->command))
        return text_format(arena, "`%s` has no command in `argv`", path);
    if (regex_first(arena, "\\A(python(?:3(?:\\.\\d+)?)?)\\z", kernel->command))
        kernel->command = servers_python(world, path, kernel->command, doubts);
    return NULL;
}

static const char *user_data_folder(const struct world *world)
{
    const char *chosen = world_path_variable(world, "JUPYTER_DATA_DIR");
    const char *data =
        world_path_variable(world, world->system == SYSTEM_WINDOWS ? "APPDATA" : "XDG_DATA_HOME");
    if (chosen || (data && world->system != SYSTEM_MACOS))
        return chosen ? chosen : path_join(world->arena, data, "jupyter");
    return world_home(world) ? path_join(world->arena, world_home(world),
                                         world->system == SYSTEM_MACOS ? "Library/Jupyter"
                                                                       : ".local/share/jupyter")
                             : NULL;
}

const char *kernel_find(const struct world *world, const char *name, const char *prefix,
                        const char *python)
{
    struct arena *arena = world->arena;
    if (!regex_first(arena, "\\A(\\w[-\\w.]*)\\z", name))
        return NULL;
    const char *prefixes[] = {
        prefix, regex_first(arena, "(?s)\\A(.*?)(?:/bin|/Scripts)?/[^/]*\\z", python)};
    text_list folders = world_path_list(world, world_variable(world, "JUPYTER_PATH"));
    // An environment comes before the user's folder, and the system after it.
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (text_is_set(prefixes[i]) && !text_starts_with(prefixes[i], "/usr"))
            VEC_PUSH(arena, folders, path_join(arena, prefixes[i], "share/jupyter"));
    }
    if (user_data_folder(world))
        VEC_PUSH(arena, folders, user_data_folder(world));
    VEC_PUSH(arena, folders, "/usr/local/share/jupyter");
    VEC_PUSH(arena, folders, "/usr/share/jupyter");
    VEC_EACH (folder, folders) {
        const char *path = text_format(arena, "%s/kernels/%s/kernel.json", *folder, name);
        if (tree_exists(world->tree, path))
            return path;
    }
    return NULL;
}

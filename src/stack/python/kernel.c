#include "stack/python/kernel.h"

#include "base/path.h"
#include "base/regex.h"
#include "stack/python/variables.h"

// A bare `python` means the server's own interpreter, and a server finds the kernels of its prefix.
static const char *servers_python(const struct world *world, const char *path, const char *name,
                                  doubt_list *doubts)
{
    const char *prefix = regex_first(world->arena, "\\A(.+)/share/jupyter/kernels/", path);
    const char *python =
        prefix ? path_join(world->arena, prefix, path_join(world->arena, "bin", name)) : NULL;
    if (python && tree_exists(world->tree, python))
        return python;
    doubt_add(world->arena, doubts, path,
              "it starts the Jupyter server's own Python, which is taken to be the one on PATH");
    return name;
}

const char *kernel_read(const struct world *world, const char *path, struct kernel *kernel,
                        doubt_list *doubts)
{
    struct arena *arena = world->arena;
    struct cursor bytes = tree_read(world->tree, arena, path);
    if (bytes.overrun)
        return text_format(arena, "`%s` is too large to be a kernel's description", path);
    // Jupyter reads it as plain UTF-8, and so refuses a byte-order mark as well.
    json_error_t error;
    json_t *spec = json_loadb((const char *)bytes.data, bytes.size, 0, &error);
    if (!spec)
        return text_format(arena,
                           "`%s` is not JSON in UTF-8 without a byte-order mark: line %d: %s", path,
                           error.line, error.text);
    const char *command = json_string_value(json_array_get(json_object_get(spec, "argv"), 0));
    *kernel =
        (struct kernel){command ? text_format(arena, "%s", command) : NULL, world->environment};
    variables_apply(arena, json_object_get(spec, "env"), &world->environment, &kernel->environment);
    json_decref(spec);
    if (!text_is_set(kernel->command))
        return text_format(arena, "`%s` has no command in `argv`", path);
    if (regex_first(arena, "\\A(python(?:3(?:\\.\\d+)?)?)\\z", kernel->command))
        kernel->command = servers_python(world, path, kernel->command, doubts);
    return NULL;
}

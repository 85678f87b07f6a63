#include "os/read_errors.h"

struct read_errors *read_errors_new(struct arena *arena)
{
    struct read_errors *read_errors = ARENA_NEW(arena, struct read_errors);
    read_errors->arena = arena;
    return read_errors;
}

void read_errors_add(struct read_errors *read_errors, const char *path, const char *problem)
{
    struct arena *arena = read_errors->arena;
    if (read_errors_at(read_errors, path))
        return;
    struct read_error read_error = {text_format(arena, "%s", path),
                                    text_format(arena, "%s", problem)};
    VEC_PUSH(arena, read_errors->list, read_error);
    map_put(arena, &read_errors->by_path, read_error.path, (void *)read_error.problem);
}

const char *read_errors_at(const struct read_errors *read_errors, const char *path)
{
    return map_get(&read_errors->by_path, path);
}

const char *read_errors_first(const struct read_errors *read_errors)
{
    const struct read_error *first = read_errors->list.items;
    return first ? text_format(read_errors->arena, "`%s` %s", first->path, first->problem) : NULL;
}

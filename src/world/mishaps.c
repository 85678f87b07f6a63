#include "world/mishaps.h"

struct mishaps *mishaps_new(struct arena *arena)
{
    struct mishaps *mishaps = ARENA_NEW(arena, struct mishaps);
    mishaps->arena = arena;
    return mishaps;
}

void mishaps_add(struct mishaps *mishaps, const char *path, const char *problem)
{
    struct arena *arena = mishaps->arena;
    if (mishaps_at(mishaps, path))
        return;
    struct mishap mishap = {text_format(arena, "%s", path), text_format(arena, "%s", problem)};
    VEC_PUSH(arena, mishaps->list, mishap);
    map_put(arena, &mishaps->by_path, mishap.path, (void *)mishap.problem);
}

const char *mishaps_at(const struct mishaps *mishaps, const char *path)
{
    return map_get(&mishaps->by_path, path);
}

const char *mishaps_first(const struct mishaps *mishaps)
{
    const struct mishap *first = mishaps->list.items;
    return first ? text_format(mishaps->arena, "`%s` %s", first->path, first->problem) : NULL;
}

#include "loader/load_map.h"

static char *key_of(struct arena *arena, struct doubt doubt)
{
    return text_format(arena, "%s\n%s", doubt.what, doubt.reason);
}

bool doubt_is_among(struct arena *arena, const doubt_list *doubts, struct doubt doubt)
{
    return map_get(&doubts->seen, key_of(arena, doubt));
}

static void add(struct arena *arena, doubt_list *doubts, struct doubt doubt)
{
    char *key = key_of(arena, doubt);
    if (!map_get(&doubts->seen, key))
        VEC_PUSH(arena, *doubts, doubt);
    map_put(arena, &doubts->seen, key, key);
}

void doubt_add(struct arena *arena, doubt_list *doubts, const char *what, const char *reason)
{
    add(arena, doubts, (struct doubt){what, reason, .is_vital = false});
}

void doubt_add_vital(struct arena *arena, doubt_list *doubts, const char *what, const char *reason)
{
    add(arena, doubts, (struct doubt){what, reason, .is_vital = true});
}

void doubts_append(struct arena *arena, doubt_list *doubts, doubt_list more)
{
    VEC_EACH (doubt, more)
        add(arena, doubts, *doubt);
}

bool doubts_are_vital(doubt_list doubts)
{
    VEC_EACH (doubt, doubts) {
        if (doubt->is_vital)
            return true;
    }
    return false;
}

object_list object_closure(struct arena *arena, struct object *root)
{
    struct arena scratch = {0};
    struct map seen = {0};
    object_list closure = {0};
    VEC_PUSH(arena, closure, root);
    map_put(&scratch, &seen, root->opened_as, root);
    for (size_t i = 0; i < closure.count; i++) {
        struct object *user = closure.items[i];
        VEC_EACH (need, user->needs) {
            if (!map_get(&seen, (*need)->opened_as)) {
                map_put(&scratch, &seen, (*need)->opened_as, *need);
                VEC_PUSH(arena, closure, *need);
            }
        }
    }
    arena_deinit(&scratch);
    return closure;
}

search_path search_path_of(struct arena *arena, text_list folders)
{
    search_path path = {0};
    VEC_EACH (folder, folders)
        VEC_PUSH(arena, path, (struct search_folder){.path = *folder});
    return path;
}

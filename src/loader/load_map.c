#include "loader/load_map.h"

void doubt_add(struct arena *arena, doubt_list *doubts, const char *what, const char *reason)
{
    VEC_EACH (doubt, *doubts) {
        if (text_equal(doubt->what, what) && text_equal(doubt->reason, reason))
            return;
    }
    VEC_PUSH(arena, *doubts, (struct doubt){what, reason});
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

#include "loader/load_map.h"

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

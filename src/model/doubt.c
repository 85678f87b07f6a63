#include "model/doubt.h"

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

// What the files cannot settle. A report lists each doubt as "not checked".
#pragma once

#include "base/map.h"

struct doubt {
    const char *what;
    const char *reason;
    // It may hide something that the target needs, so the verdict cannot be `ok`.
    bool is_vital;
};

// An array like any VEC, which the functions below keep free of repeats.
typedef struct {
    struct doubt *items;
    size_t count;
    size_t capacity;
    struct map seen;
} doubt_list;

void doubt_add(struct arena *arena, doubt_list *doubts, const char *what, const char *reason);
void doubt_add_vital(struct arena *arena, doubt_list *doubts, const char *what, const char *reason);
void doubts_append(struct arena *arena, doubt_list *doubts, doubt_list more);
bool doubts_are_vital(doubt_list doubts);
bool doubt_is_among(struct arena *arena, const doubt_list *doubts, struct doubt doubt);

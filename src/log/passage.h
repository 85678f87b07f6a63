// A stretch of a log as its program printed it, without what collectors and terminals have added.
#pragma once

#include "base/regex.h"

struct tidier {
    struct regex *prefix;
    struct regex *shared;
    struct regex *frame;
    struct regex *source_code;
};

// Whether a full line was broken by the terminal cannot always be told, so there may be two
// readings. The likelier comes first, and the other may be NULL.
struct passage {
    const char *readings[2];
};

struct tidier tidier_make(struct arena *arena);
void tidier_release(struct tidier *tidier);
struct passage passage_of(struct arena *arena, const struct tidier *tidier, const char *text,
                          size_t length);

// Which of many binaries may define a name.
#pragma once

#include "world/binary.h"

typedef VEC(struct binary *) binary_refs;

struct definers {
    binary_refs all;
    bool is_indexed;
    struct map by_name;
};

struct definers definers_among(struct arena *arena, binary_refs binaries);
// In the order in which they were given. Each has still to be asked.
binary_refs definers_of(const struct definers *definers, const char *name);

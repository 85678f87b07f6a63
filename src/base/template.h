// The texts of the tables, which have gaps for values. `{name}` is a value. `[this|that]` is the
// first choice whose values are all known, or else nothing. A backslash makes the next sign plain.
#pragma once

#include "base/text.h"

struct template_values {
    // This returns NULL for a value that is not known.
    const char *(*find)(const void *source, const char *name);
    const void *source;
};

// Returns NULL if a value that stands outside brackets is not known.
const char *template_fill(struct arena *arena, struct template_values values, const char *text);

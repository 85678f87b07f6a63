// What a Python package requires of another (PEP 508).
#pragma once

#include "base/text.h"

struct requirement {
    // The requirement as it is written, without its URL and its marker.
    const char *text;
    // The name and the extras are in their normal forms.
    const char *name;
    text_list extras;
    // This is ">=2.1,<3" or the like. It is empty if any version will do.
    const char *specifiers;
    // This is NULL if there is none.
    const char *marker;
};

typedef VEC(struct requirement) requirement_list;

// In lowercase, and with one `-` for each run of `-`, `_` and `.` (PEP 503).
const char *normal_package_name(struct arena *arena, const char *name);
struct requirement requirement_parse(struct arena *arena, const char *line);
// Those of a METADATA file, whose text may be NULL.
requirement_list requirements_in(struct arena *arena, const char *metadata);
// Returns the version in the requirement's clause with that operator, such as "==" or ">=", or
// NULL.
const char *requirement_bound(struct arena *arena, const struct requirement *requirement,
                              const char *sign);
// Returns that version from the first requirement that has one, and whose name matches the glob.
const char *requirements_bound(struct arena *arena, requirement_list requirements, const char *glob,
                               const char *sign);

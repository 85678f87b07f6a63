// What a Python package requires of another (PEP 508).
#pragma once

#include "base/text.h"

struct requirement {
    const char *text; // as written, without its URL and its marker
    const char *name; // these two by their normal names
    text_list extras;
    const char *specifiers; // ">=2.1,<3"; empty if any version will do
    const char *marker;     // NULL without one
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

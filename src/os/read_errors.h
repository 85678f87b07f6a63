// What could not be read for another reason than this user's rights: a file that vanished or
// shrank, a device that failed, a file past a limit. A real process need not meet the same, so
// nothing may be concluded from what was read in its place.
#pragma once

#include "base/map.h"

struct read_error {
    const char *path;
    // These words follow the file's name: "vanished while it was being read".
    const char *problem;
};

struct read_errors {
    // This is the storage's arena, which outlives any one diagnosis.
    struct arena *arena;
    VEC(struct read_error) list;
    struct map by_path;
};

struct read_errors *read_errors_new(struct arena *arena);
// Only the first for a path is kept. Both texts are copied.
void read_errors_add(struct read_errors *read_errors, const char *path, const char *problem);
// NULL if the path has had none.
const char *read_errors_at(const struct read_errors *read_errors, const char *path);
// One line about the first, or NULL if there is none.
const char *read_errors_first(const struct read_errors *read_errors);

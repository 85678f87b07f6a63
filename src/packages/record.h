// The list of files that an installed wheel has in its dist-info folder: one line of CSV for each,
// with its path, hash and size. See PyPA's "Recording installed projects".
#pragma once

#include "base/text.h"

#include <stdint.h>

struct record_entry {
    // The path is relative to the site, and points into the text, so it does not end in a NUL.
    const char *path;
    size_t length;
    // The hash and the size, which run to the end of the line.
    const char *rest;
};

// Reads the line at `*text`, which may be NULL, and moves on. Returns false at the end.
bool record_next(const char **text, struct record_entry *entry);
// Returns whether the text, which may be NULL, lists exactly that path.
bool record_find(const char *text, const char *path, struct record_entry *entry);
// Returns 0 if the line gives no size.
uint64_t record_size(const struct record_entry *entry);

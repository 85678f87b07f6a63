// glibc's ld.so.cache in its old, new and combined forms (sysdeps/generic/dl-cache.h).
#pragma once

#include "base/vec.h"
#include "formats/bytes.h"

struct ldcache_entry {
    const char *name;
    const char *path;
    uint32_t flags;
    uint64_t legacy_hwcap;
    const char *hwcaps_level; // the glibc-hwcaps subfolder that holds it, or NULL
};

typedef VEC(struct ldcache_entry) ldcache;

// The entries in file order; they point into `bytes`. A malformed cache is an empty one.
ldcache ldcache_parse(struct arena *arena, struct cursor bytes);

// The loader's comparison, in which runs of digits count as numbers.
bool ldcache_names_equal(const char *left, const char *right);

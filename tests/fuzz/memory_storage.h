// Files that lie in memory, so that an input costs no system call.
#pragma once

#include "world/tree.h"

struct memory_storage {
    struct storage storage;
    struct arena *arena;
    struct map entries;                 // by path
    const struct memory_storage *below; // shows through where this one has nothing; may be NULL
};

struct memory_storage *memory_storage_new(struct arena *arena, const struct memory_storage *below);
// These make the folders above `path`, and replace what is there. The bytes are not copied.
void memory_add_file(struct memory_storage *memory, const char *path, struct cursor bytes);
void memory_add_link(struct memory_storage *memory, const char *path, const char *target);
// Copies all that lies under `folder` in another storage.
void memory_add_copy(struct memory_storage *memory, struct storage *from, const char *folder);

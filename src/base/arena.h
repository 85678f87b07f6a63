// Memory with one owner and one release point.
#pragma once

#include <stddef.h>

// A zeroed arena is empty and ready for use.
struct arena {
    struct arena_block *newest;
};

// Returns zeroed memory that lives until arena_deinit(). Running out of memory ends the run.
__attribute__((returns_nonnull)) void *arena_alloc(struct arena *arena, size_t size);
void arena_deinit(struct arena *arena);

// Returns `pointer`, or ends the run if an allocation that a library made came back NULL.
__attribute__((returns_nonnull)) void *allocated_or_exit(void *pointer);

#define ARENA_NEW(arena, type) ((type *)arena_alloc(arena, sizeof(type)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

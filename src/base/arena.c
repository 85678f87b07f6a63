#include "base/arena.h"

#include <stdalign.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef __has_feature
#define __has_feature(feature) 0
#endif

// Under AddressSanitizer every allocation gets a block of its own, so that overruns are seen.
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
enum { FIRST_BLOCK_BYTES = 1, BLOCK_BYTES = 1, ALIGNMENT = 1 };
#else
// With the headers, these come to powers of two.
enum { FIRST_BLOCK_BYTES = 960, BLOCK_BYTES = (32 << 10) - 64, ALIGNMENT = alignof(max_align_t) };
#endif

struct arena_block {
    struct arena_block *older;
    size_t used;
    size_t size;
    alignas(max_align_t) unsigned char bytes[];
};

void *allocated_or_exit(void *pointer)
{
    if (!pointer) {
        fputs("cudawhy: out of memory\n", stderr);
        exit(2);
    }
    return pointer;
}

void *arena_alloc(struct arena *arena, size_t size)
{
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    struct arena_block *block = arena->newest;
    if (!block || size > block->size - block->used) {
        // Most arenas are scratch space for a few strings, so blocks start small.
        size_t usual = !block                          ? FIRST_BLOCK_BYTES
                       : 4 * block->size < BLOCK_BYTES ? 4 * block->size
                                                       : BLOCK_BYTES;
        bool is_large = size > BLOCK_BYTES / 4;
        size_t block_size = is_large || size > usual ? size : usual;
        block = allocated_or_exit(calloc(1, sizeof(*block) + block_size));
        block->size = block_size;
        // A large allocation goes behind the newest block, whose free space stays in use.
        bool behind = arena->newest && is_large;
        struct arena_block **link = behind ? &arena->newest->older : &arena->newest;
        block->older = *link;
        *link = block;
    }
    void *memory = block->bytes + block->used;
    block->used += size;
    return memory;
}

void arena_deinit(struct arena *arena)
{
    while (arena->newest) {
        struct arena_block *older = arena->newest->older;
        free(arena->newest);
        arena->newest = older;
    }
}

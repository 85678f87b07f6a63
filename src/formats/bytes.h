// Bounded access to untrusted bytes: a source to read from, and a cursor to decode with.
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

// A file's content. `read` returns how many bytes it stored: fewer at the end or on an error.
struct source {
    size_t (*read)(struct source *source, uint64_t offset, void *buffer, size_t size);
    uint64_t size;
};

struct extent {
    uint64_t offset;
    uint64_t size;
};

// Little-endian. After an overrun every read gives 0, so a caller checks once per record.
struct cursor {
    const uint8_t *data;
    size_t size;
    size_t offset;
    bool overrun;
};

static inline struct cursor cursor_over(const void *data, size_t size)
{
    return (struct cursor){.data = data, .size = size};
}

// A new cursor at `offset` from the start of the same bytes.
static inline struct cursor cursor_at(struct cursor cursor, uint64_t offset)
{
    cursor.overrun = !cursor.data || offset > cursor.size;
    cursor.offset = cursor.overrun ? cursor.size : offset;
    return cursor;
}

// Returns the next `size` bytes, or NULL.
static inline const uint8_t *cursor_take(struct cursor *cursor, size_t size)
{
    if (cursor->overrun || !cursor->data || size > cursor->size - cursor->offset) {
        cursor->overrun = true;
        return NULL;
    }
    cursor->offset += size;
    return cursor->data + cursor->offset - size;
}

// For bytes whose bounds the caller has checked.
static inline uint32_t bytes_u32(const uint8_t *bytes)
{
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static inline uint8_t cursor_u8(struct cursor *cursor)
{
    const uint8_t *bytes = cursor_take(cursor, 1);
    return bytes ? bytes[0] : 0;
}

static inline uint16_t cursor_u16(struct cursor *cursor)
{
    const uint8_t *bytes = cursor_take(cursor, 2);
    return bytes ? bytes[0] | bytes[1] << 8 : 0;
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
    const uint8_t *bytes = cursor_take(cursor, 4);
    return bytes ? bytes_u32(bytes) : 0;
}

static inline uint64_t cursor_u64(struct cursor *cursor)
{
    const uint8_t *bytes = cursor_take(cursor, 8);
    return bytes ? bytes_u32(bytes) | (uint64_t)bytes_u32(bytes + 4) << 32 : 0;
}

// The NUL-terminated string at `offset`, or NULL if it does not end inside the bytes.
const char *cursor_string_at(struct cursor cursor, uint64_t offset);

bool source_holds(const struct source *source, struct extent extent);
// A cursor over as much of the `size` bytes at `offset` as there are.
struct cursor source_peek(struct source *source, uint64_t offset, void *buffer, size_t size);
// A cursor over a copy of the whole extent. It is overrun if the extent leaves the file or is
// larger than SOURCE_LOAD_LIMIT.
struct cursor source_load(struct arena *arena, struct source *source, struct extent extent);

enum { SOURCE_LOAD_LIMIT = 64 << 20, SCAN_CONTEXT = 128 };

// Is given the bytes from a match on (at least SCAN_CONTEXT, unless the extent ends) and the
// match's offset in the file. Returns whether to go on.
typedef bool scan_visitor(void *context, struct cursor from_match, uint64_t offset);

struct scan {
    const void *needle;
    size_t needle_size;
    bool from_end; // visits the extent's chunks last to first
    scan_visitor *visit;
    void *context;
};

// Streams the extent through a fixed buffer.
void source_scan(struct source *source, struct extent extent, struct scan scan);
bool source_contains(struct source *source, struct extent extent, const char *text);
// The printable text after the first `marker` that a digit follows, or NULL.
const char *source_number_after(struct arena *arena, struct source *source, struct extent extent,
                                const char *marker, bool from_end);

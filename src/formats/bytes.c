#include "formats/bytes.h"

#include "base/text.h"

#include <string.h>

enum { SCAN_CHUNK = 64 << 10 };

const char *cursor_string_at(struct cursor cursor, uint64_t offset)
{
    if (offset >= cursor.size ||
        (cursor.data[cursor.size - 1] && !memchr(cursor.data + offset, '\0', cursor.size - offset)))
        return NULL;
    return (const char *)cursor.data + offset;
}

bool source_holds(const struct source *source, struct extent extent)
{
    return extent.offset <= source->size && extent.size <= source->size - extent.offset;
}

struct cursor source_peek(struct source *source, uint64_t offset, void *buffer, size_t size)
{
    return cursor_over(buffer,
                       offset < source->size ? source->read(source, offset, buffer, size) : 0);
}

struct cursor source_load(struct arena *arena, struct source *source, struct extent extent)
{
    if (!source_holds(source, extent) || extent.size > SOURCE_LOAD_LIMIT)
        return (struct cursor){.overrun = true};
    struct cursor loaded =
        source_peek(source, extent.offset, arena_alloc(arena, extent.size), extent.size);
    loaded.overrun = loaded.size != extent.size;
    return loaded;
}

static bool scan_chunk(struct cursor chunk, uint64_t chunk_offset, const struct scan *scan)
{
    for (size_t at = 0; at < chunk.size; at++) {
        const uint8_t *match =
            memmem(chunk.data + at, chunk.size - at, scan->needle, scan->needle_size);
        // A match in the overlap belongs to the next chunk.
        if (!match || match - chunk.data >= SCAN_CHUNK)
            break;
        at = match - chunk.data;
        if (!scan->visit(scan->context, cursor_over(match, chunk.size - at), chunk_offset + at))
            return false;
    }
    return true;
}

void source_scan(struct source *source, struct extent extent, struct scan scan)
{
    if (!source_holds(source, extent))
        return;
    uint8_t buffer[SCAN_CHUNK + SCAN_CONTEXT];
    uint64_t chunks = (extent.size + SCAN_CHUNK - 1) / SCAN_CHUNK;
    for (uint64_t i = 0; i < chunks; i++) {
        uint64_t start = (scan.from_end ? chunks - 1 - i : i) * SCAN_CHUNK;
        size_t size = extent.size - start < sizeof(buffer) ? extent.size - start : sizeof(buffer);
        uint64_t offset = extent.offset + start;
        if (!scan_chunk(source_peek(source, offset, buffer, size), offset, &scan))
            return;
    }
}

static bool note_found(void *found, struct cursor match, uint64_t offset)
{
    (void)match;
    (void)offset;
    *(bool *)found = true;
    return false;
}

bool source_contains(struct source *source, struct extent extent, const char *text)
{
    bool found = false;
    source_scan(source, extent, (struct scan){text, strlen(text), false, note_found, &found});
    return found;
}

struct text_search {
    struct arena *arena;
    size_t marker_size;
    const char *found;
};

static bool keep_text(void *context, struct cursor match, uint64_t offset)
{
    (void)offset;
    struct text_search *search = context;
    size_t end = search->marker_size;
    if (end >= match.size || match.data[end] < '0' || match.data[end] > '9')
        return true;
    while (end < match.size && end < SCAN_CONTEXT && match.data[end] >= ' ' &&
           match.data[end] <= '~')
        end++;
    search->found = text_copy(search->arena, (const char *)match.data + search->marker_size,
                              end - search->marker_size);
    return false;
}

const char *source_number_after(struct arena *arena, struct source *source, struct extent extent,
                                const char *marker, bool from_end)
{
    struct text_search search = {arena, strlen(marker), NULL};
    source_scan(source, extent,
                (struct scan){marker, strlen(marker), from_end, keep_text, &search});
    return search.found;
}

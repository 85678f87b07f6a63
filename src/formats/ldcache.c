#include "formats/ldcache.h"

#include <ctype.h>
#include <string.h>

static const char OLD_MAGIC[] = "ld.so-1.7.0";
static const char NEW_MAGIC[] = "glibc-ld.so.cache1.1";
static const uint32_t EXTENSION_MAGIC = 0xeaa42174;

enum {
    OLD_HEADER_BYTES = 16,
    OLD_ENTRY_BYTES = 12,
    NEW_HEADER_BYTES = 48,
    NEW_ENTRY_BYTES = 24,
    LITTLE_ENDIAN_MARK = 2,
    EXTENSION_HWCAPS = 1,
    HWCAP_NAMED_BIT = 62,
};

static bool starts_with(struct cursor bytes, const char *magic)
{
    const uint8_t *start = cursor_take(&bytes, strlen(magic));
    return start && memcmp(start, magic, strlen(magic)) == 0;
}

static struct cursor bytes_from(struct cursor bytes, uint64_t offset)
{
    return offset <= bytes.size ? cursor_over(bytes.data + offset, bytes.size - offset)
                                : (struct cursor){0};
}

static uint32_t word_at(struct cursor bytes, uint64_t offset)
{
    bytes = cursor_at(bytes, offset);
    return cursor_u32(&bytes);
}

// Extension offsets count from the start of the file, also in the combined form.
static const char *hwcaps_level(struct cursor file, uint32_t extensions, uint32_t index)
{
    struct cursor directory = cursor_at(file, extensions);
    if (cursor_u32(&directory) != EXTENSION_MAGIC)
        return NULL;
    for (uint32_t left = cursor_u32(&directory); left && left < 16; left--) {
        uint32_t tag = cursor_u32(&directory);
        cursor_take(&directory, 4);
        uint64_t offset = cursor_u32(&directory);
        if (index < cursor_u32(&directory) / 4 && tag == EXTENSION_HWCAPS)
            return cursor_string_at(file, word_at(file, offset + 4 * (uint64_t)index));
    }
    return NULL;
}

static struct ldcache_entry read_entry(struct cursor *table, struct cursor strings)
{
    struct ldcache_entry entry = {.flags = cursor_u32(table)};
    entry.name = cursor_string_at(strings, cursor_u32(table));
    entry.path = cursor_string_at(strings, cursor_u32(table));
    return entry;
}

static ldcache parse_new(struct arena *arena, struct cursor file, struct cursor cache)
{
    ldcache entries = {0};
    uint32_t count = word_at(cache, 20);
    uint32_t byte_order = word_at(cache, 28) & 3;
    struct cursor table = cursor_at(cache, NEW_HEADER_BYTES);
    if (table.overrun || count > (table.size - table.offset) / NEW_ENTRY_BYTES ||
        (byte_order && byte_order != LITTLE_ENDIAN_MARK))
        return entries;
    entries.items = arena_alloc(arena, count * sizeof(*entries.items));
    entries.capacity = count;
    // Bytes that end in a NUL need no search for the end of each string.
    const uint8_t *last_end = memrchr(cache.data, '\0', cache.size);
    struct cursor strings = cursor_over(cache.data, last_end ? last_end + 1 - cache.data : 0);
    for (uint32_t i = 0; i < count; i++) {
        struct ldcache_entry entry = read_entry(&table, strings);
        cursor_take(&table, 4);
        uint64_t hwcap = cursor_u64(&table);
        bool named = hwcap >> HWCAP_NAMED_BIT == 1;
        if (named)
            entry.hwcaps_level = hwcaps_level(file, word_at(cache, 32), (uint32_t)hwcap);
        else
            entry.legacy_hwcap = hwcap;
        if (entry.name && entry.path && (!named || entry.hwcaps_level))
            VEC_PUSH(arena, entries, entry);
    }
    return entries;
}

ldcache ldcache_parse(struct arena *arena, struct cursor bytes)
{
    if (starts_with(bytes, NEW_MAGIC))
        return parse_new(arena, bytes, bytes);
    ldcache entries = {0};
    uint32_t count = word_at(bytes, 12);
    uint64_t table_end = OLD_HEADER_BYTES + (uint64_t)count * OLD_ENTRY_BYTES;
    if (!starts_with(bytes, OLD_MAGIC) || table_end > bytes.size)
        return entries;
    struct cursor embedded = bytes_from(bytes, (table_end + 7) & ~(uint64_t)7);
    if (starts_with(embedded, NEW_MAGIC))
        return parse_new(arena, bytes, embedded);
    struct cursor table = cursor_at(bytes, OLD_HEADER_BYTES);
    for (uint32_t i = 0; i < count; i++) {
        struct ldcache_entry entry = read_entry(&table, bytes_from(bytes, table_end));
        if (entry.name && entry.path)
            VEC_PUSH(arena, entries, entry);
    }
    return entries;
}

static const char *skip_leading_zeros(const char *name, bool in_number)
{
    while (!in_number && name[0] == '0' && isdigit((unsigned char)name[1]))
        name++;
    return name;
}

bool ldcache_names_equal(const char *left, const char *right)
{
    // Most names part before their first digit.
    for (; *left > '9' && *right > '9'; left++, right++) {
        if (*left != *right)
            return false;
    }
    for (bool in_number = false;; left++, right++) {
        left = skip_leading_zeros(left, in_number);
        right = skip_leading_zeros(right, in_number);
        if (*left != *right || !*left)
            return *left == *right;
        in_number = isdigit((unsigned char)*left);
    }
}

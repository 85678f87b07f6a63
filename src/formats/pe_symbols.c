#include "formats/pe_symbols.h"

#include <string.h>

// Microsoft's compiler shortens longer names. The other limits are far above any real file's.
enum { MAX_NAME_BYTES = 4100, MAX_IMPORTS = 256 << 10, MAX_IMPORT_BYTES = 32 << 20 };

struct export_table {
    uint32_t first_ordinal;
    uint32_t address_count;
    uint32_t name_count;
    uint64_t addresses;
    uint64_t names;
    uint64_t ordinals;
};

// Most names are short, and a short read is served from memory.
static const char *peek_name(const struct pe *pe, uint64_t address, char buffer[MAX_NAME_BYTES])
{
    const char *name = cursor_string_at(pe_peek(pe, address, buffer, 256), 0);
    return name ? name : cursor_string_at(pe_peek(pe, address, buffer, MAX_NAME_BYTES), 0);
}

static bool read_import(struct arena *arena, const struct pe *pe, uint64_t address,
                        struct pe_import *import)
{
    char buffer[MAX_NAME_BYTES];
    uint32_t low = pe_u32(pe, address);
    uint32_t high = pe->is_wide ? pe_u32(pe, address + 4) : low;
    if (high >> 31) {
        *import = (struct pe_import){NULL, (uint16_t)low};
        return true;
    }
    const char *name = low ? peek_name(pe, low + 2ULL, buffer) : NULL;
    if (name)
        *import =
            (struct pe_import){text_copy(arena, name, strlen(name)), (uint16_t)pe_u32(pe, low)};
    return name;
}

const pe_import_list *pe_read_imports(struct arena *arena, const struct pe *pe)
{
    pe_import_list *lists = arena_alloc(arena, pe->needs.count * sizeof(*lists));
    size_t count = 0;
    size_t bytes = 0;
    for (size_t i = 0; i < pe->needs.count; i++) {
        struct pe_import import;
        for (uint64_t at = pe->needs.items[i].thunks;
             count++ < MAX_IMPORTS && bytes < MAX_IMPORT_BYTES &&
             read_import(arena, pe, at, &import);
             at += pe->is_wide ? 8 : 4) {
            bytes += import.name ? strlen(import.name) : 0;
            VEC_PUSH(arena, lists[i], import);
        }
    }
    return lists;
}

bool pe_imports_are_cut(const struct pe *pe, const pe_import_list *lists)
{
    size_t count = 0;
    size_t bytes = 0;
    for (size_t i = 0; i < pe->needs.count; i++) {
        count += lists[i].count + 1;
        VEC_EACH (import, lists[i])
            bytes += import->name ? strlen(import->name) : 0;
    }
    return count > MAX_IMPORTS || bytes >= MAX_IMPORT_BYTES;
}

static struct export_table export_table(const struct pe *pe)
{
    uint8_t buffer[24];
    struct cursor fields = pe_peek(pe, pe->exports + 16ULL, buffer, pe->exports ? 24 : 0);
    struct export_table table = {.first_ordinal = cursor_u32(&fields)};
    table.address_count = cursor_u32(&fields);
    table.name_count = cursor_u32(&fields);
    table.addresses = cursor_u32(&fields);
    table.names = cursor_u32(&fields);
    table.ordinals = cursor_u32(&fields);
    return table;
}

static uint32_t address_of(const struct pe *pe, const struct export_table *table, uint32_t index)
{
    return index < table->address_count ? pe_u32(pe, table->addresses + 4ULL * index) : 0;
}

// The names are sorted, and the place that the importer expects is tried first. 0 if it is absent.
static uint32_t address_named(const struct pe *pe, const char *name, uint32_t hint)
{
    struct export_table table = export_table(pe);
    char buffer[MAX_NAME_BYTES];
    uint32_t low = 0;
    uint32_t high = table.name_count;
    for (uint32_t at = hint < high ? hint : high / 2; low < high; at = low + (high - low) / 2) {
        const char *other = peek_name(pe, pe_u32(pe, table.names + 4ULL * at), buffer);
        int order = other ? strcmp(name, other) : -1;
        if (!order) {
            struct cursor index = pe_peek(pe, table.ordinals + 2ULL * at, buffer, 2);
            return address_of(pe, &table, cursor_u16(&index));
        }
        low = order > 0 ? at + 1 : low;
        high = order < 0 ? at : high;
    }
    return 0;
}

bool pe_satisfies(const struct pe *pe, const struct pe_import *import)
{
    if (import->name)
        return address_named(pe, import->name, import->number);
    struct export_table table = export_table(pe);
    return address_of(pe, &table, import->number - table.first_ordinal);
}

// A function that calls no other has no entry. One may have several, each marked as chained to
// the one before it.
static uint64_t function_size(const struct pe *pe, uint32_t address)
{
    enum { ENTRY_BYTES = 12, CHAINED = 4 << 3, MAX_PIECES = 16 };
    uint64_t low = 0;
    uint8_t buffer[ENTRY_BYTES];
    for (uint64_t high = pe->functions.size / ENTRY_BYTES; low < high;) {
        uint64_t at = low + (high - low) / 2;
        struct cursor entry =
            source_peek(pe->source, pe->functions.offset + at * ENTRY_BYTES, buffer, 4);
        bool is_before = cursor_u32(&entry) < address;
        low = is_before ? at + 1 : low;
        high = is_before ? high : at;
    }
    uint32_t end = address;
    for (int piece = 0; piece < MAX_PIECES && (low + piece) * ENTRY_BYTES < pe->functions.size;
         piece++) {
        struct cursor entry = source_peek(
            pe->source, pe->functions.offset + (low + piece) * ENTRY_BYTES, buffer, ENTRY_BYTES);
        uint32_t start = cursor_u32(&entry);
        uint32_t next_end = cursor_u32(&entry);
        if (start != end || next_end < end ||
            (piece && !(pe_u32(pe, cursor_u32(&entry)) & CHAINED)))
            break;
        end = next_end;
    }
    return end - address;
}

bool pe_find_export(const struct pe *pe, const char *name, struct symbol_place *found)
{
    uint32_t address = address_named(pe, name, UINT32_MAX);
    *found = (struct symbol_place){
        address, address && pe->machine == MACHINE_X86_64 ? function_size(pe, address) : 0};
    return address;
}

#include "formats/pe.h"

#include <string.h>

enum {
    HEADERS_AT = 0x3c,
    FILE_HEADER_BYTES = 24, // with the signature
    OPTIONAL_HEADER_BYTES = 240,
    SECTION_BYTES = 40,
    NARROW_MAGIC = 0x10b,
    WIDE_MAGIC = 0x20b,
    IS_DLL = 0x2000,
    SECTION_EXECUTES = 0x20000000,
    MAX_SECTIONS = 96, // Windows' own limit
    MAX_NEEDS = 4096,
    MAX_NAME_BYTES = 260,
};

enum { EXPORTS = 0, IMPORTS = 1, RESOURCES = 2, UNWINDING = 3, DELAYED_IMPORTS = 13 };

struct cursor pe_peek(const struct pe *pe, uint64_t address, void *buffer, size_t size)
{
    struct extent place = segments_extent_at(pe->segments, address);
    return source_peek(pe->source, place.offset, buffer, place.size < size ? place.size : size);
}

uint32_t pe_u32(const struct pe *pe, uint64_t address)
{
    uint8_t buffer[4];
    struct cursor bytes = pe_peek(pe, address, buffer, sizeof(buffer));
    return cursor_u32(&bytes);
}

static const char *name_at(struct arena *arena, const struct pe *pe, uint32_t address)
{
    char buffer[MAX_NAME_BYTES];
    const char *name = cursor_string_at(pe_peek(pe, address, buffer, sizeof(buffer)), 0);
    return text_is_set(name) ? text_copy(arena, name, strlen(name)) : NULL;
}

static uint16_t machine_of(uint16_t number)
{
    return number == 0x8664   ? MACHINE_X86_64
           : number == 0xaa64 ? MACHINE_AARCH64
           : number == 0x14c  ? MACHINE_X86
                              : MACHINE_OTHER;
}

static void read_sections(struct arena *arena, struct pe *pe, uint64_t offset, size_t count)
{
    pe->is_damaged |= count > MAX_SECTIONS;
    for (size_t i = 0; i < count && !pe->is_damaged; i++) {
        char buffer[SECTION_BYTES] = {0};
        struct cursor entry =
            source_peek(pe->source, offset + i * SECTION_BYTES, buffer, sizeof(buffer));
        cursor_take(&entry, 8);
        uint32_t used = cursor_u32(&entry);
        struct segment segment = {.address = cursor_u32(&entry)};
        segment.bytes.size = cursor_u32(&entry);
        segment.bytes.offset = cursor_u32(&entry);
        cursor_take(&entry, 12);
        segment.executable = cursor_u32(&entry) & SECTION_EXECUTES;
        pe->is_damaged =
            entry.overrun || (segment.bytes.size && !source_holds(pe->source, segment.bytes));
        struct extent content = segment.bytes;
        content.size = used && used < content.size ? used : content.size;
        VEC_PUSH(arena, pe->segments, segment);
        VEC_PUSH(arena, pe->sections,
                 (struct section){text_copy(arena, buffer, strnlen(buffer, 8)), content,
                                  used / 2 > content.size});
    }
}

// Its address as `offset`.
static struct extent directory(struct cursor optional, const struct pe *pe, uint32_t index)
{
    size_t table = pe->is_wide ? 112 : 96;
    struct cursor count = cursor_at(optional, table - 4);
    struct cursor entry = cursor_at(optional, table + 8 * (size_t)index);
    struct extent place = {.offset = cursor_u32(&entry)};
    place.size = cursor_u32(&entry);
    return index < cursor_u32(&count) ? place : (struct extent){0};
}

static void read_needs(struct arena *arena, struct pe *pe, uint64_t address)
{
    enum { ENTRY_BYTES = 20, NAME_AT = 12, ADDRESSES_AT = 16 };
    pe->is_damaged |= address && !segments_extent_at(pe->segments, address).size;
    for (; address && !pe->is_damaged && pe_u32(pe, address + NAME_AT); address += ENTRY_BYTES) {
        struct pe_need need = {name_at(arena, pe, pe_u32(pe, address + NAME_AT)),
                               pe_u32(pe, address)};
        need.thunks = need.thunks ? need.thunks : pe_u32(pe, address + ADDRESSES_AT);
        pe->is_oversized = need.name && pe->needs.count == MAX_NEEDS;
        pe->is_damaged = !need.name || pe->is_oversized;
        // The loader passes over a DLL of which nothing is imported.
        if (!pe->is_damaged && (pe_u32(pe, need.thunks) || pe_u32(pe, need.thunks + 4ULL)))
            VEC_PUSH(arena, pe->needs, need);
    }
}

// The loader does not read this table, so a bad one only ends the list.
static void read_delayed(struct arena *arena, struct pe *pe, uint64_t address)
{
    enum { ENTRY_BYTES = 32, NAME_AT = 4 };
    for (const char *name;
         address && !pe->is_oversized && (name = name_at(arena, pe, pe_u32(pe, address + NAME_AT)));
         address += ENTRY_BYTES) {
        VEC_PUSH(arena, pe->delayed, name);
        pe->is_oversized = pe->delayed.count > MAX_NEEDS;
    }
}

static void read_directories(struct arena *arena, struct cursor optional, struct pe *pe)
{
    enum { EXPORTED_NAME_AT = 12 };
    pe->exports = directory(optional, pe, EXPORTS).offset;
    pe->resources = directory(optional, pe, RESOURCES).offset;
    struct extent unwinding = directory(optional, pe, UNWINDING);
    pe->functions = segments_extent_at(pe->segments, unwinding.offset);
    pe->functions.size = unwinding.size < pe->functions.size ? unwinding.size : pe->functions.size;
    if (pe->exports)
        pe->own_name = name_at(arena, pe, pe_u32(pe, (uint64_t)pe->exports + EXPORTED_NAME_AT));
    read_needs(arena, pe, directory(optional, pe, IMPORTS).offset);
    read_delayed(arena, pe, directory(optional, pe, DELAYED_IMPORTS).offset);
}

bool pe_read(struct arena *arena, struct source *source, struct pe *pe)
{
    *pe = (struct pe){.source = source};
    uint8_t buffer[FILE_HEADER_BYTES + OPTIONAL_HEADER_BYTES];
    struct cursor stub = source_peek(source, 0, buffer, HEADERS_AT + 4);
    if (cursor_u16(&stub) != ('M' | 'Z' << 8))
        return false;
    stub = cursor_at(stub, HEADERS_AT);
    uint64_t start = cursor_u32(&stub);
    struct cursor header = source_peek(source, start, buffer, sizeof(buffer));
    bool is_signed = cursor_u32(&header) == ('P' | 'E' << 8);
    uint16_t machine = cursor_u16(&header);
    size_t section_count = cursor_u16(&header);
    cursor_take(&header, 12);
    size_t optional_size = cursor_u16(&header);
    pe->is_program = !(cursor_u16(&header) & IS_DLL);
    size_t known_size =
        optional_size < OPTIONAL_HEADER_BYTES ? optional_size : OPTIONAL_HEADER_BYTES;
    struct cursor optional = cursor_over(cursor_take(&header, known_size), known_size);
    uint16_t magic = cursor_u16(&optional);
    int linker = cursor_u8(&optional);
    pe->linker = version_make(linker, cursor_u8(&optional), -1);
    pe->is_wide = magic == WIDE_MAGIC;
    pe->is_damaged = stub.overrun || !is_signed || (!pe->is_wide && magic != NARROW_MAGIC);
    if (pe->is_damaged)
        return true;
    pe->machine = machine_of(machine);
    read_sections(arena, pe, start + FILE_HEADER_BYTES + optional_size, section_count);
    if (!pe->is_damaged)
        read_directories(arena, optional, pe);
    return true;
}

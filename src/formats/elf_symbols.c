#include "formats/elf_symbols.h"

#include <elf.h>
#include <string.h>

enum { MAX_SYMBOLS = 1 << 22, VERSION_HIDDEN = 0x8000, MAX_CHAIN = 1024 };

struct elf_symbol elf_decode_symbol(struct cursor *table)
{
    struct elf_symbol symbol = {.name = cursor_u32(table)};
    symbol.binding = ELF64_ST_BIND(cursor_u16(table) & 0xff);
    symbol.defined = cursor_u16(table) != SHN_UNDEF;
    symbol.place.address = cursor_u64(table);
    symbol.place.size = cursor_u64(table);
    return symbol;
}

static struct elf_symbol read_symbol(const struct elf_symbols *symbols, uint32_t index)
{
    const struct elf *elf = symbols->elf;
    uint8_t buffer[sizeof(Elf64_Sym)];
    struct cursor record =
        symbols->held_table.size
            ? cursor_at(symbols->held_table, index * sizeof(buffer))
            : source_peek(elf->source, elf->tables.symbols + index * sizeof(buffer), buffer,
                          sizeof(buffer));
    return elf_decode_symbol(&record);
}

static uint32_t word_at(struct cursor words, uint64_t index)
{
    return index < words.size / 4 ? bytes_u32(words.data + 4 * index) : 0;
}

uint16_t elf_symbol_version(const struct elf_symbols *symbols, uint32_t index)
{
    struct cursor entry = cursor_at(symbols->versions, 2 * (uint64_t)index);
    return cursor_u16(&entry);
}

static struct cursor load_next(struct arena *arena, struct elf_symbols *symbols, uint64_t *offset,
                               uint64_t size)
{
    struct cursor loaded = source_load(arena, symbols->elf->source, (struct extent){*offset, size});
    symbols->damaged |= loaded.overrun;
    *offset += size;
    return loaded;
}

// The table does not say how many symbols there are: the last chain ends with the last one.
static uint32_t count_gnu_symbols(struct elf_symbols *symbols, uint64_t chains_offset)
{
    uint32_t last = 0;
    for (size_t at = 0; at + 4 <= symbols->buckets.size; at += 4) {
        uint32_t first = bytes_u32(symbols->buckets.data + at);
        last = first > last ? first : last;
    }
    if (last < symbols->first_hashed || last == 0)
        return symbols->first_hashed;
    while (last < MAX_SYMBOLS) {
        uint8_t buffer[256];
        uint64_t offset = chains_offset + 4 * (uint64_t)(last - symbols->first_hashed);
        struct cursor chain = source_peek(symbols->elf->source, offset, buffer, sizeof(buffer));
        for (size_t i = 0; i < chain.size / 4; i++, last++) {
            if (word_at(chain, i) & 1)
                return last + 1;
        }
        if (chain.size < sizeof(buffer))
            break;
    }
    symbols->damaged = true;
    return symbols->first_hashed;
}

static void read_gnu_hash(struct arena *arena, struct elf_symbols *symbols, uint64_t offset)
{
    struct cursor header = load_next(arena, symbols, &offset, 16);
    symbols->gnu_layout = true;
    symbols->first_hashed = word_at(header, 1);
    symbols->bloom_shift = word_at(header, 3) & 31;
    symbols->bloom = load_next(arena, symbols, &offset, 8 * (uint64_t)word_at(header, 2));
    symbols->buckets = load_next(arena, symbols, &offset, 4 * (uint64_t)word_at(header, 0));
    symbols->count = count_gnu_symbols(symbols, offset);
    symbols->chains =
        load_next(arena, symbols, &offset, 4 * (uint64_t)(symbols->count - symbols->first_hashed));
}

static void read_sysv_hash(struct arena *arena, struct elf_symbols *symbols, uint64_t offset)
{
    struct cursor header = load_next(arena, symbols, &offset, 8);
    symbols->count = word_at(header, 1);
    symbols->buckets = load_next(arena, symbols, &offset, 4 * (uint64_t)word_at(header, 0));
    symbols->chains = load_next(arena, symbols, &offset, 4 * (uint64_t)symbols->count);
}

void elf_symbols_read(struct arena *arena, const struct elf *elf, struct elf_symbols *symbols)
{
    *symbols = (struct elf_symbols){.elf = elf};
    if (elf->status != ELF_OK || !elf->tables.symbols)
        return;
    if (elf->tables.gnu_hash)
        read_gnu_hash(arena, symbols, elf->tables.gnu_hash);
    else if (elf->tables.sysv_hash)
        read_sysv_hash(arena, symbols, elf->tables.sysv_hash);
    struct extent table = {elf->tables.symbols, symbols->count * sizeof(Elf64_Sym)};
    symbols->damaged |= symbols->count > MAX_SYMBOLS || !source_holds(elf->source, table);
    uint64_t versions = elf->tables.symbol_versions;
    if (versions && !symbols->damaged)
        symbols->versions = load_next(arena, symbols, &versions, 2 * (uint64_t)symbols->count);
    if (symbols->damaged)
        *symbols = (struct elf_symbols){.elf = elf, .damaged = true};
}

uint32_t elf_name_hash(const char *name)
{
    uint32_t hash = 5381;
    const uint8_t *next = (const uint8_t *)name;
    const uint8_t *end = next + strlen(name);
    // Four steps at once, of which only the last addition waits for the hash so far.
    for (; end - next >= 4; next += 4)
        hash =
            hash * (33 * 33 * 33 * 33) + (((next[0] * 33 + next[1]) * 33 + next[2]) * 33 + next[3]);
    while (next < end)
        hash = hash * 33 + *next++;
    return hash;
}

static uint32_t sysv_hash(const char *name)
{
    uint32_t hash = 0;
    for (; *name; name++) {
        hash = (hash << 4) + (unsigned char)*name;
        hash = (hash ^ ((hash >> 24) & 0xf0)) & 0x0fffffff;
    }
    return hash;
}

static bool name_is(const struct elf_symbols *symbols, uint32_t offset, const char *name)
{
    const struct elf *elf = symbols->elf;
    if (offset + (uint64_t)strlen(name) < symbols->held_names.size)
        return memcmp(symbols->held_names.data + offset, name, strlen(name) + 1) == 0;
    char buffer[1024];
    uint64_t at = elf->tables.strings.offset + offset;
    for (size_t left = strlen(name) + 1; left;) {
        size_t size = left < sizeof(buffer) ? left : sizeof(buffer);
        if (source_peek(elf->source, at, buffer, size).size != size ||
            memcmp(buffer, name, size) != 0)
            return false;
        at += size;
        name += size;
        left -= size;
    }
    return true;
}

static bool version_fits(const struct elf_symbols *symbols, uint32_t index,
                         const struct elf_version_need *wanted)
{
    uint16_t version = elf_symbol_version(symbols, index);
    uint16_t number = version & ~VERSION_HIDDEN;
    // An unversioned reference takes the oldest version even if that one is hidden.
    if (!wanted)
        return number <= 2 || !(version & VERSION_HIDDEN);
    if (number <= VER_NDX_GLOBAL)
        return !(version & VERSION_HIDDEN);
    const struct elf *elf = symbols->elf;
    // Linkers number the definitions in their order.
    if (number <= elf->version_definitions.count &&
        elf->version_definitions.items[number - 1].index == number)
        return strcmp(elf->version_definitions.items[number - 1].name, wanted->name) == 0;
    for (size_t i = 0; i < elf->version_definitions.count; i++) {
        if (elf->version_definitions.items[i].index == number)
            return strcmp(elf->version_definitions.items[i].name, wanted->name) == 0;
    }
    // A program's copy of a library's variable carries the version that the program needs.
    for (size_t i = 0; i < elf->version_needs.count; i++) {
        if (elf->version_needs.items[i].index == number)
            return strcmp(elf->version_needs.items[i].name, wanted->name) == 0;
    }
    return false;
}

static bool matches(const struct elf_symbols *symbols, uint32_t index,
                    const struct elf_import *import, struct symbol_place *found)
{
    struct elf_symbol symbol = read_symbol(symbols, index);
    *found = symbol.place;
    return symbol.defined && symbol.binding != STB_LOCAL &&
           name_is(symbols, symbol.name, import->name) &&
           version_fits(symbols, index, import->version);
}

static bool bloom_admits(const struct elf_symbols *symbols, uint32_t hash)
{
    size_t words = symbols->bloom.size / 8;
    if (!words)
        return false;
    const uint8_t *word = symbols->bloom.data + 8 * ((hash / 64) & (words - 1));
    uint32_t first = hash % 64;
    uint32_t second = (hash >> symbols->bloom_shift) % 64;
    return (word[first / 8] >> first % 8) & (word[second / 8] >> second % 8) & 1;
}

static bool look_up(const struct elf_symbols *symbols, const struct elf_import *import,
                    struct symbol_place *found)
{
    uint32_t buckets = (uint32_t)(symbols->buckets.size / 4);
    if (!buckets)
        return false;
    if (!symbols->gnu_layout) {
        uint32_t index = word_at(symbols->buckets, sysv_hash(import->name) % buckets);
        // No linker makes a chain this long; a damaged one may be a circle.
        for (int steps = 0; index && steps < MAX_CHAIN;
             steps++, index = word_at(symbols->chains, index)) {
            if (matches(symbols, index, import, found))
                return true;
        }
        return false;
    }
    if (!bloom_admits(symbols, import->hash))
        return false;
    uint32_t index = word_at(symbols->buckets, import->hash % buckets);
    for (; index && index >= symbols->first_hashed && index < symbols->count; index++) {
        uint32_t link = word_at(symbols->chains, index - symbols->first_hashed);
        if ((link | 1) == (import->hash | 1) && matches(symbols, index, import, found))
            return true;
        if (link & 1)
            break;
    }
    return false;
}

bool elf_satisfies(const struct elf_symbols *symbols, const struct elf_import *import)
{
    struct symbol_place ignored;
    return look_up(symbols, import, &ignored);
}

uint64_t elf_names_size(const struct elf_symbols *symbols)
{
    uint64_t names = symbols->elf->tables.stated_strings_size;
    return names > UINT32_MAX ? names : names + symbols->count * sizeof(Elf64_Sym);
}

void elf_hold_names(struct arena *arena, struct elf_symbols *symbols)
{
    const struct elf *elf = symbols->elf;
    struct extent table = {elf->tables.symbols, symbols->count * sizeof(Elf64_Sym)};
    struct extent names = {elf->tables.strings.offset, elf->tables.stated_strings_size};
    symbols->held_table = source_load(arena, elf->source, table);
    symbols->held_names = source_load(arena, elf->source, names);
}

bool elf_find_export(const struct elf_symbols *symbols, const char *name,
                     struct symbol_place *found)
{
    return look_up(symbols, &(struct elf_import){.name = name, .hash = elf_name_hash(name)}, found);
}

text_list elf_exports_starting(struct arena *arena, const struct elf_symbols *symbols,
                               const char *prefix)
{
    text_list names = {0};
    for (uint32_t index = symbols->first_hashed; index < symbols->count; index++) {
        struct elf_symbol symbol = read_symbol(symbols, index);
        const char *name = symbol.defined ? elf_string(arena, symbols->elf, symbol.name) : NULL;
        if (text_starts_with(name, prefix))
            VEC_PUSH(arena, names, name);
    }
    return names;
}

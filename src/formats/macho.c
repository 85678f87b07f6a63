#include "formats/macho.h"

#include <string.h>

static const uint32_t NARROW_MAGIC = 0xfeedface;
static const uint32_t WIDE_MAGIC = 0xfeedfacf;
static const uint32_t UNIVERSAL_MAGIC = 0xcafebabe; // one more with 64-bit offsets
static const uint32_t DYLD_MUST_KNOW = 0x80000000;

enum {
    HEADER_BYTES = 32,
    // A Java class has the same magic, and then its version, which is at least 45.
    MAX_SLICES = 32,
    MAX_COMMAND_BYTES = 1 << 20,
    MAX_SEGMENTS = 256,
    MAX_NEEDS = 4096,
};

enum { TYPE_PROGRAM = 2, TYPE_LIBRARY = 6, TYPE_BUNDLE = 8 };

enum {
    LOAD_DYLIB = 0xc,
    ID_DYLIB = 0xd,
    LOAD_WEAK_DYLIB = 0x18,
    SEGMENT = 0x19,
    RPATH = 0x1c,
    REEXPORT_DYLIB = 0x1f,
    DYLD_INFO = 0x22,
    LOAD_UPWARD_DYLIB = 0x23,
    EXPORTS_TRIE = 0x33,
};

static uint32_t cursor_big_u32(struct cursor *cursor)
{
    return __builtin_bswap32(cursor_u32(cursor));
}

static uint16_t machine_of(uint32_t processor)
{
    return processor == 0x1000007   ? MACHINE_X86_64
           : processor == 0x100000c ? MACHINE_AARCH64
           : processor == 7         ? MACHINE_X86
                                    : MACHINE_OTHER;
}

static int preference(uint16_t machine)
{
    return machine == MACHINE_X86_64 ? 3 : machine == MACHINE_AARCH64 ? 2 : 1;
}

// The whole file, unless it is universal.
static struct extent choose_slice(struct arena *arena, struct macho *macho)
{
    uint8_t buffer[8 + MAX_SLICES * 32];
    struct cursor table = source_peek(macho->source, 0, buffer, sizeof(buffer));
    uint32_t magic = cursor_big_u32(&table);
    uint32_t count = cursor_big_u32(&table);
    struct extent chosen = {0, macho->source->size};
    bool is_wide = magic == UNIVERSAL_MAGIC + 1;
    if ((magic != UNIVERSAL_MAGIC && !is_wide) || count > MAX_SLICES)
        return chosen;
    for (int best = 0; macho->slices.count < count;) {
        uint16_t machine = machine_of(cursor_big_u32(&table));
        cursor_take(&table, 4);
        struct extent slice = {.offset = is_wide ? __builtin_bswap64(cursor_u64(&table))
                                                 : cursor_big_u32(&table)};
        slice.size = is_wide ? __builtin_bswap64(cursor_u64(&table)) : cursor_big_u32(&table);
        cursor_take(&table, is_wide ? 8 : 4);
        VEC_PUSH(arena, macho->slices, machine);
        chosen = preference(machine) > best ? slice : chosen;
        best = preference(machine) > best ? preference(machine) : best;
    }
    macho->is_damaged = table.overrun || !source_holds(macho->source, chosen);
    return chosen;
}

static struct extent within(struct macho *macho, struct extent slice, struct extent part)
{
    bool fits = part.offset <= slice.size && part.size <= slice.size - part.offset;
    macho->is_damaged |= !fits && part.size;
    return fits ? (struct extent){slice.offset + part.offset, part.size} : (struct extent){0};
}

static void read_segment(struct arena *arena, struct macho *macho, struct extent slice,
                         struct cursor command)
{
    enum { NAME_BYTES = 16, EXECUTES = 4 };
    cursor_take(&command, NAME_BYTES);
    struct segment segment = {.address = cursor_u64(&command)};
    cursor_take(&command, 8);
    struct extent bytes = {.offset = cursor_u64(&command)};
    bytes.size = cursor_u64(&command);
    segment.bytes = within(macho, slice, bytes);
    cursor_take(&command, 4);
    segment.executable = cursor_u32(&command) & EXECUTES;
    uint32_t count = cursor_u32(&command);
    cursor_take(&command, 4);
    VEC_PUSH(arena, macho->segments, segment);
    for (; count && !command.overrun; count--) {
        const char *names = (const char *)cursor_take(&command, (size_t)2 * NAME_BYTES);
        cursor_take(&command, 8);
        struct extent content = {.size = cursor_u64(&command)};
        content.offset = cursor_u32(&command);
        cursor_take(&command, 28);
        if (names && content.offset) // otherwise it is zeros, which the file does not hold
            VEC_PUSH(arena, macho->sections,
                     (struct section){text_format(arena, "%.16s,%.16s", names + NAME_BYTES, names),
                                      .bytes = within(macho, slice, content)});
    }
    macho->is_damaged |= command.overrun || macho->segments.count > MAX_SEGMENTS;
}

static const char *read_name(struct arena *arena, struct macho *macho, struct cursor *command)
{
    const char *name = cursor_string_at(*command, cursor_u32(command));
    macho->is_damaged |= !name;
    return name ? text_copy(arena, name, strlen(name)) : "";
}

static struct version read_version(struct cursor *command)
{
    uint32_t packed = cursor_u32(command);
    return version_make((int)(packed >> 16), (int)(packed >> 8 & 0xff), (int)(packed & 0xff));
}

static void read_command(struct arena *arena, struct macho *macho, struct extent slice,
                         struct cursor command)
{
    uint32_t kind = cursor_u32(&command) & ~DYLD_MUST_KNOW;
    cursor_take(&command, 4);
    if (kind == SEGMENT) {
        read_segment(arena, macho, slice, command);
    } else if (kind == RPATH) {
        const char *folder = read_name(arena, macho, &command);
        VEC_PUSH(arena, macho->rpaths, folder);
    } else if (kind == DYLD_INFO || kind == EXPORTS_TRIE) {
        cursor_take(&command, kind == DYLD_INFO ? 32 : 0);
        struct extent trie = {.offset = cursor_u32(&command)};
        trie.size = cursor_u32(&command);
        macho->exports = within(macho, slice, trie);
    } else if (kind == ID_DYLIB || kind == LOAD_DYLIB || kind == LOAD_WEAK_DYLIB ||
               kind == REEXPORT_DYLIB || kind == LOAD_UPWARD_DYLIB) {
        struct macho_dylib dylib = {read_name(arena, macho, &command),
                                    .is_weak = kind == LOAD_WEAK_DYLIB};
        cursor_take(&command, 4);
        dylib.current = read_version(&command);
        dylib.compatible = read_version(&command);
        if (kind == ID_DYLIB)
            macho->own = dylib;
        else
            VEC_PUSH(arena, macho->needs, dylib);
    }
    macho->is_oversized = macho->needs.count + macho->rpaths.count > MAX_NEEDS;
    macho->is_damaged |= macho->is_oversized;
}

static void read_commands(struct arena *arena, struct macho *macho, struct extent slice,
                          struct cursor header)
{
    uint32_t count = cursor_u32(&header);
    struct extent place = within(macho, slice, (struct extent){HEADER_BYTES, cursor_u32(&header)});
    macho->is_damaged |= header.overrun || place.size > MAX_COMMAND_BYTES;
    struct arena scratch = {0};
    struct cursor rest =
        source_load(&scratch, macho->source, macho->is_damaged ? (struct extent){0} : place);
    for (; count && !macho->is_damaged; count--) {
        struct cursor size_field = cursor_at(rest, rest.offset + 4);
        uint32_t size = cursor_u32(&size_field);
        const uint8_t *command = cursor_take(&rest, size);
        macho->is_damaged = !command || size < 8;
        if (!macho->is_damaged)
            read_command(arena, macho, slice, cursor_over(command, size));
    }
    arena_deinit(&scratch);
}

bool macho_read(struct arena *arena, struct source *source, struct macho *macho)
{
    *macho = (struct macho){.source = source};
    struct extent slice = choose_slice(arena, macho);
    uint8_t buffer[HEADER_BYTES];
    struct cursor header = source_peek(source, slice.offset, buffer, sizeof(buffer));
    uint32_t magic = cursor_u32(&header);
    bool is_macho = magic == WIDE_MAGIC || magic == NARROW_MAGIC;
    if (!is_macho || macho->is_damaged)
        return is_macho || macho->slices.count;
    macho->machine = machine_of(cursor_u32(&header));
    cursor_take(&header, 4);
    uint32_t type = cursor_u32(&header);
    macho->is_damaged = header.overrun;
    macho->is_program = type == TYPE_PROGRAM;
    macho->is_loadable =
        magic == WIDE_MAGIC && (macho->is_program || type == TYPE_LIBRARY || type == TYPE_BUNDLE);
    if (macho->is_loadable)
        read_commands(arena, macho, slice, header);
    return true;
}

static uint64_t cursor_uleb(struct cursor *cursor)
{
    uint64_t value = 0;
    for (int shift = 0, byte = 0x80; (byte & 0x80) && shift < 64; shift += 7) {
        byte = cursor_u8(cursor);
        value |= (uint64_t)(byte & 0x7f) << shift;
    }
    return value;
}

// Each node of the trie has the size of its own entry, that entry, and its edges. Returns a cursor
// at the entry of the name; it is overrun if there is none.
static struct cursor walk_trie(struct cursor node, const char *name)
{
    for (;;) {
        uint64_t entry_size = cursor_uleb(&node);
        node.overrun |= !*name && !entry_size;
        if (!*name || node.overrun)
            return node;
        cursor_take(&node, entry_size);
        const char *rest = NULL;
        uint64_t child = 0;
        for (int edges = cursor_u8(&node); edges && !rest; edges--) {
            const char *label = node.overrun ? NULL : cursor_string_at(node, node.offset);
            cursor_take(&node, label ? strlen(label) + 1 : SIZE_MAX);
            child = cursor_uleb(&node);
            rest = label && *label && text_starts_with(name, label) ? name + strlen(label) : NULL;
        }
        node = cursor_at(node, rest ? child : UINT64_MAX);
        name = rest ? rest : "";
    }
}

bool macho_find_export(const struct macho *macho, const char *name, struct symbol_place *found)
{
    enum { IS_REEXPORTED = 8 };
    struct arena scratch = {0};
    struct cursor entry = walk_trie(source_load(&scratch, macho->source, macho->exports),
                                    text_format(&scratch, "_%s", name));
    uint64_t flags = cursor_uleb(&entry);
    *found = (struct symbol_place){.address = cursor_uleb(&entry)};
    arena_deinit(&scratch);
    // It counts from the header, which the first segment with content starts with.
    VEC_EACH (segment, macho->segments) {
        if (segment->bytes.size) {
            found->address += segment->address;
            break;
        }
    }
    return !entry.overrun && !(flags & IS_REEXPORTED);
}

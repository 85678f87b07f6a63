#include "formats/elf_imports.h"

#include <elf.h>
#include <string.h>

enum { RECORDS_PER_READ = 512, NAME_WINDOW_BYTES = 2048 };

static enum elf_binding binding_of(uint32_t relocation_type)
{
    switch (relocation_type) {
    case R_X86_64_JUMP_SLOT:
    case R_AARCH64_JUMP_SLOT:
        return ELF_BOUND_AT_CALL;
    case R_X86_64_COPY:
    case R_AARCH64_COPY:
        return ELF_COPIED_AT_LOAD;
    default:
        return ELF_BOUND_AT_LOAD;
    }
}

static void mark_bindings(const struct elf_symbols *symbols, struct extent table, uint8_t *bindings)
{
    struct source *source = symbols->elf->source;
    uint8_t buffer[RECORDS_PER_READ * sizeof(Elf64_Rela)];
    for (uint64_t done = 0; source_holds(source, table) && done < table.size;
         done += sizeof(buffer)) {
        size_t size = table.size - done < sizeof(buffer) ? table.size - done : sizeof(buffer);
        struct cursor records = source_peek(source, table.offset + done, buffer, size);
        for (const uint8_t *record; (record = cursor_take(&records, sizeof(Elf64_Rela)));) {
            const uint8_t *info = record + offsetof(Elf64_Rela, r_info);
            uint32_t index = bytes_u32(info + 4);
            enum elf_binding binding = binding_of(bytes_u32(info));
            if (index < symbols->count && binding > bindings[index])
                bindings[index] = binding;
        }
    }
}

const uint8_t *elf_read_bindings(struct arena *arena, const struct elf_symbols *symbols)
{
    uint8_t *bindings = arena_alloc(arena, symbols->count);
    mark_bindings(symbols, symbols->elf->tables.data_relocations, bindings);
    mark_bindings(symbols, symbols->elf->tables.call_relocations, bindings);
    return bindings;
}

static const struct elf_version_need *version_needed(const struct elf_symbols *symbols,
                                                     uint32_t index)
{
    uint16_t number = elf_symbol_version(symbols, index) & 0x7fff;
    const struct elf *elf = symbols->elf;
    for (size_t i = 0; number > VER_NDX_GLOBAL && i < elf->version_needs.count; i++) {
        if (elf->version_needs.items[i].index == number)
            return &elf->version_needs.items[i];
    }
    return NULL;
}

struct reference {
    uint32_t name;
    uint32_t index;
    bool copied;
};

typedef VEC(struct reference) reference_list;

static reference_list find_references(struct arena *arena, const struct elf_symbols *symbols)
{
    const struct elf *elf = symbols->elf;
    // A library's undefined symbols all precede the hashed ones; a program's need not.
    uint32_t end = symbols->gnu_layout && !elf->is_program ? symbols->first_hashed : symbols->count;
    const uint8_t *bindings = elf->is_program ? elf_read_bindings(arena, symbols) : NULL;
    reference_list references = {0};
    uint8_t buffer[RECORDS_PER_READ * sizeof(Elf64_Sym)];
    struct cursor records = {0};
    for (uint32_t index = 0; index < end; index++) {
        if (index % RECORDS_PER_READ == 0) {
            size_t count = end - index < RECORDS_PER_READ ? end - index : RECORDS_PER_READ;
            records = source_peek(elf->source, elf->tables.symbols + index * sizeof(Elf64_Sym),
                                  buffer, count * sizeof(Elf64_Sym));
        }
        struct elf_symbol symbol = elf_decode_symbol(&records);
        bool copied = bindings && bindings[index] == ELF_COPIED_AT_LOAD;
        if ((!symbol.defined || copied) && symbol.binding == STB_GLOBAL)
            VEC_PUSH(arena, references, (struct reference){symbol.name, index, copied});
    }
    return references;
}

// A radix sort: qsort() would take a tenth of a check's time.
static void sort_by_name_offset(struct arena *scratch, reference_list *references)
{
    uint32_t all_bits = 0;
    VEC_EACH (reference, *references)
        all_bits |= reference->name;
    struct reference *spare = arena_alloc(scratch, references->count * sizeof(*spare));
    for (int shift = 0; shift < 32 && all_bits >> shift; shift += 8) {
        uint32_t starts[256 + 1] = {0};
        VEC_EACH (reference, *references)
            starts[(reference->name >> shift & 0xff) + 1]++;
        for (size_t digit = 1; digit < 256; digit++)
            starts[digit] += starts[digit - 1];
        VEC_EACH (reference, *references)
            spare[starts[reference->name >> shift & 0xff]++] = *reference;
        struct reference *sorted = spare;
        spare = references->items;
        references->items = sorted;
    }
}

elf_import_list elf_read_imports(struct arena *arena, const struct elf_symbols *symbols)
{
    const struct elf *elf = symbols->elf;
    struct arena scratch = {0};
    reference_list references = find_references(&scratch, symbols);
    // In the order of the string table, neighbouring names come with one read.
    sort_by_name_offset(&scratch, &references);

    elf_import_list imports = {.capacity = references.count};
    imports.items = arena_alloc(arena, references.count * sizeof(*imports.items));
    char buffer[NAME_WINDOW_BYTES];
    struct cursor window = {0};
    uint32_t window_start = 0;
    for (size_t i = 0; i < references.count; i++) {
        struct reference reference = references.items[i];
        const char *name = cursor_string_at(window, reference.name - window_start);
        if (!name) {
            window_start = reference.name;
            window = source_peek(elf->source, elf->tables.strings.offset + window_start, buffer,
                                 sizeof(buffer));
            name = cursor_string_at(window, 0);
        }
        name = name ? text_copy(arena, name, strlen(name)) : elf_string(arena, elf, reference.name);
        if (name)
            VEC_PUSH(arena, imports,
                     (struct elf_import){name, version_needed(symbols, reference.index),
                                         reference.index, elf_name_hash(name),
                                         .copied = reference.copied});
    }
    arena_deinit(&scratch);
    return imports;
}

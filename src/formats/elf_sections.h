// Named sections and notes of an ELF file. The loader needs neither, so both may be missing.
#pragma once

#include "formats/elf.h"

struct elf_section {
    const char *name;
    struct extent bytes;
};

typedef VEC(struct elf_section) elf_section_list;

elf_section_list elf_read_sections(struct arena *arena, const struct elf *elf);
// Empty if there is no such section.
struct extent elf_section_named(elf_section_list sections, const char *name);

// `.rodata` and `.text`; in a file without section headers, the segments that would hold them.
struct extent elf_constant_data(const struct elf *elf, elf_section_list sections);
struct extent elf_code(const struct elf *elf, elf_section_list sections);

// The body of the first note of `owner` in the extent; overrun if there is none.
struct cursor elf_note(struct arena *arena, const struct elf *elf, struct extent notes,
                       const char *owner);

// What an ELF file needs other objects to define, and when the loader looks for it.
#pragma once

#include "formats/elf_symbols.h"

typedef VEC(struct elf_import) elf_import_list;

enum elf_binding {
    ELF_NEVER_BOUND, // no relocation names it
    ELF_BOUND_AT_CALL,
    ELF_BOUND_AT_LOAD,
    ELF_COPIED_AT_LOAD,
};

// Weak references are left out: they may stay unresolved.
elf_import_list elf_read_imports(struct arena *arena, const struct elf_symbols *symbols);
// One elf_binding for each symbol. It reads every relocation, so ask only when a symbol is missing.
const uint8_t *elf_read_bindings(struct arena *arena, const struct elf_symbols *symbols);

// What Windows' loader reads of a program or DLL (Microsoft's "PE Format").
#pragma once

#include "base/version.h"
#include "formats/layout.h"

struct pe_need {
    const char *name;
    uint32_t thunks; // the address of the table of what is imported from it
};

struct pe {
    struct source *source;
    bool is_damaged;
    bool is_oversized; // it names more DLLs than are read
    uint16_t machine;
    bool is_wide; // PE32+
    bool is_program;
    struct version linker;
    const char *own_name; // in the export table; it survives a renaming of the file
    VEC(struct pe_need) needs;
    text_list delayed; // loaded at the first call into them

    segment_list segments; // addresses are relative to the image's base
    section_list sections;
    uint32_t exports;
    uint32_t resources;
    struct extent functions; // the unwind table, which gives their sizes
};

// Returns false for a file of another format. What is wrong with a PE file is in `is_damaged`.
bool pe_read(struct arena *arena, struct source *source, struct pe *pe);

// A cursor over at most `size` bytes at `address`.
struct cursor pe_peek(const struct pe *pe, uint64_t address, void *buffer, size_t size);
uint32_t pe_u32(const struct pe *pe, uint64_t address);

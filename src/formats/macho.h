// What dyld reads of a Mach-O file (<mach-o/loader.h> and <mach-o/fat.h>). Of a universal file one
// slice is read: that for x86-64 if there is one, since CUDA ran on no other Mac.
#pragma once

#include "base/version.h"
#include "formats/layout.h"

struct macho_dylib {
    const char *name; // its install name
    struct version current;
    struct version compatible;
    bool is_weak; // it may be absent
};

struct macho {
    struct source *source;
    bool is_damaged;
    bool is_oversized; // and so called damaged, although a loader may take it
    bool is_loadable;  // a 64-bit program, library or bundle
    uint16_t machine;
    VEC(uint16_t) slices; // the processors of a universal file
    bool is_program;
    struct macho_dylib own; // has no name unless the file is a library
    VEC(struct macho_dylib) needs;
    text_list rpaths;

    segment_list segments;
    section_list sections; // named as "__TEXT,__text"
    struct extent exports;
};

// Returns false for a file of another format. What is wrong with a Mach-O file is in `is_damaged`.
bool macho_read(struct arena *arena, struct source *source, struct macho *macho);
// `name` is as in C, without the underscore.
bool macho_find_export(const struct macho *macho, const char *name, struct symbol_place *found);

// What was fixed when a glibc loader (ld.so) was built, read from the loader itself.
#pragma once

#include "base/version.h"
#include "formats/elf.h"

struct ld_so_build {
    struct version glibc;
    text_list default_folders; // without the final slash
    const char *cache_path;    // NULL if it names none
    const char *lib_token;     // the value of $LIB
};

void read_ld_so_build(struct arena *arena, const struct elf *elf, struct ld_so_build *build);

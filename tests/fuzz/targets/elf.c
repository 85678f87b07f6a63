// A file on Linux: as ELF, as a script, and as ld.so.cache.
#include "base/demangle.h"
#include "binaries.h"

static void read_as_cache(struct binary *binary)
{
    ldcache cache = binary_ld_cache(binary);
    VEC_EACH (entry, cache) {
        ldcache_names_equal(entry->name, cache.items[0].name);
        fputs(entry->path, discarded());
        fputs(entry->hwcaps_level ? entry->hwcaps_level : "", discarded());
    }
}

// The file is linked against itself, so that both sides of each look-up are hostile.
static void link_with_itself(struct arena *arena, struct binary *binary)
{
    binary_symbols_are_damaged(binary);
    binary_imports_name(binary, "dlopen");
    binary_imports_part(binary, "cuda");
    binary_exports(binary, "Py_Initialize");
    elf_import_list imports = binary_imports(binary);
    VEC_EACH (import, imports) {
        // After enough matches its tables are held, and are then read in another way.
        for (int i = 0; i < (import == imports.items ? 20 : 1); i++)
            binary_satisfies(binary, import);
        binary_binding(binary, import);
    }
    if (imports.count)
        demangle(arena, imports.items[0].name);
}

void fuzz_elf(struct arena *arena, struct cursor input)
{
    struct binary *binary = exercise_binary(arena, SYSTEM_LINUX, "libcuda.so.550.54.14", input);
    if (!binary)
        return;
    binary_shebang(binary);
    read_as_cache(binary);
    if (binary_header(binary)->problem)
        return;
    binary_ld_so_build(binary);
    link_with_itself(arena, binary);
}

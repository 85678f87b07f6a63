#include "snapshot/definers.h"

#include "world/binary_facts.h"

// To ask each file about each import is quicker than to read their names, unless files are many.
static bool index_pays(binary_refs binaries)
{
    enum { QUESTIONS_PER_NAME_READ = 100 };
    uint64_t imports = 0;
    uint64_t symbols = 0;
    VEC_EACH (binary, binaries) {
        if ((*binary)->is_recorded)
            return false;
        imports += binary_imports(*binary).count;
        symbols += (*binary)->symbols.count;
    }
    return imports * binaries.count > QUESTIONS_PER_NAME_READ * symbols;
}

struct definers definers_among(struct arena *arena, binary_refs binaries)
{
    struct definers definers = {binaries, .is_indexed = index_pays(binaries)};
    for (size_t i = 0; definers.is_indexed && i < binaries.count; i++) {
        struct binary *binary = binaries.items[i];
        text_list names = elf_exports_starting(arena, &binary->symbols, "");
        VEC_EACH (name, names) {
            binary_refs *known = map_get(&definers.by_name, *name);
            if (!known)
                map_put(arena, &definers.by_name, *name, known = ARENA_NEW(arena, binary_refs));
            // A name may come in several versions.
            if (!known->count || known->items[known->count - 1] != binary)
                VEC_PUSH(arena, *known, binary);
        }
    }
    return definers;
}

binary_refs definers_of(const struct definers *definers, const char *name)
{
    const binary_refs *known =
        definers->is_indexed ? map_get(&definers->by_name, name) : &definers->all;
    return known ? *known : (binary_refs){0};
}

// Binaries as their facts. Of their symbols, only which file satisfies which imports is kept.
#include "base/path.h"
#include "knowledge/drivers.h"
#include "snapshot/definers.h"
#include "snapshot/excerpts.h"
#include "snapshot/store.h"

#include <inttypes.h>

static bool has_facet(const struct binary *binary, enum facet facet)
{
    return binary->computed & 1U << facet;
}

static import_class_list classify_imports(struct arena *arena, struct binary *user,
                                          const struct definers *linked)
{
    import_class_list classes = {0};
    struct arena scratch = {0};
    struct map places = {0};
    elf_import_list imports = binary_imports(user);
    VEC_EACH (import, imports) {
        struct import_class class = {
            import->name,
            .version =
                import->version ? import->version - user->file.elf.version_needs.items + 1 : 0,
            .binding = binary_binding(user, import), .copied = import->copied};
        const char *key = text_format(&scratch, "%zu %d %d %d", class.version, class.binding,
                                      class.copied, symbol_may_be_drivers(import->name));
        binary_refs candidates = definers_of(linked, import->name);
        VEC_EACH (definer, candidates) {
            if (!binary_satisfies(*definer, import))
                continue;
            VEC_PUSH(arena, class.definers, (*definer)->number);
            key = text_format(&scratch, "%s %zu", key, (*definer)->number);
        }
        size_t *place = map_get(&places, key);
        if (place && classes.items) {
            classes.items[*place].others++;
            continue;
        }
        place = ARENA_NEW(&scratch, size_t);
        *place = classes.count;
        map_put(&scratch, &places, key, place);
        VEC_PUSH(arena, classes, class);
    }
    arena_deinit(&scratch);
    return classes;
}

// Any recorded DLL of a name that it needs may be the one that another search takes.
static void store_shortfalls(struct arena *arena, struct binary *user, node_refs files,
                             struct stored_binary *stored)
{
    for (size_t need = 0; user->shortfalls.count && need < user->file.needed.count; need++) {
        VEC_EACH (file, files) {
            if (text_equal_any_case(path_name((*file)->path), user->file.needed.items[need]))
                binary_shortfall(user, need, (*file)->binary);
        }
    }
    VEC_EACH (each, user->shortfalls)
        VEC_PUSH(
            arena, stored->shortfalls,
            (struct stored_shortfall){each->need, each->dll->number, each->count, each->first});
}

static void store_cache(struct arena *arena, ldcache entries, struct stored_binary *stored)
{
    struct stored_cache_run *last = NULL;
    VEC_EACH (entry, entries) {
        const char *file = path_name(entry->path);
        struct stored_cache_run run = {text_copy(arena, entry->path, (size_t)(file - entry->path)),
                                       .flags = entry->flags,
                                       .file = text_equal(file, entry->name) ? NULL : file,
                                       entry->legacy_hwcap, entry->hwcaps_level};
        bool goes_on = last && text_equal(last->folder, run.folder) && last->flags == run.flags &&
                       !last->file && !run.file && last->legacy_hwcap == run.legacy_hwcap;
        if (!goes_on)
            VEC_PUSH(arena, stored->cache, run);
        last = &stored->cache.items[stored->cache.count - 1];
        VEC_PUSH(arena, last->names, entry->name);
    }
}

static void store_rpm_files(struct arena *arena, const struct map *files,
                            struct stored_binary *stored)
{
    stored->is_rpm_database = true;
    text_list paths = text_list_sorted(arena, map_keys(arena, files));
    VEC_EACH (path, paths)
        VEC_PUSH(arena, stored->rpm_files, (struct stored_rpm_file){*path, map_get(files, *path)});
}

stored_binary_list store_binaries(struct arena *arena, node_refs files)
{
    binary_refs linked = {0};
    VEC_EACH (file, files) {
        struct binary *binary = (*file)->binary;
        binary->number = (size_t)(file - files.items) + 1;
        if (has_facet(binary, FACET_LINKS) && binary->file.system == SYSTEM_LINUX)
            VEC_PUSH(arena, linked, binary);
    }
    struct definers definers = definers_among(arena, linked);
    stored_binary_list all = {0};
    struct map by_inode = {0};
    VEC_EACH (file, files) {
        struct binary *binary = (*file)->binary;
        const char *inode =
            text_format(arena, "%" PRIu64 " %" PRIu64, (*file)->device, (*file)->inode);
        const struct binary *same = map_get(&by_inode, inode);
        if (!same)
            map_put(arena, &by_inode, inode, binary);
        struct stored_binary stored = {.size = binary->file.source->size,
                                       .same_as = same ? same->number : 0};
        if (has_facet(binary, FACET_LINKS))
            stored.imports = classify_imports(arena, binary, &definers);
        store_shortfalls(arena, binary, files, &stored);
        store_cache(arena, binary->ld_cache, &stored);
        if (binary->rpm_files)
            store_rpm_files(arena, binary->rpm_files, &stored);
        for (enum facet facet = 0; facet < STORED_FACETS; facet++) {
            if (has_facet(binary, facet))
                VEC_PUSH(arena, stored.facets, facet);
        }
        stored.facts = *binary;
        stored.facts.shebang = public_shebang(arena, binary_shebang(binary));
        VEC_PUSH(arena, all, stored);
    }
    return all;
}

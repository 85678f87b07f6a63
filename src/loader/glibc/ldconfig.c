#include "loader/glibc/ldconfig.h"

#include "base/path.h"
#include "base/regex.h"
#include "loader/loader.h"

#include <string.h>

uint32_t ld_cache_flags(uint16_t machine)
{
    enum { FLAGS_X86_64 = 0x0303, FLAGS_AARCH64 = 0x0a03 };
    return machine == MACHINE_AARCH64 ? FLAGS_AARCH64 : FLAGS_X86_64;
}

text_list ldconfig_folders(const struct world *world)
{
    text_list *all = map_get(tree_memos(world->tree), "ld.so.conf");
    if (all)
        return (text_list){all->items, all->count, all->count};
    all = ARENA_NEW(world->arena, text_list);
    map_put(world->arena, tree_memos(world->tree), "ld.so.conf", all);
    text_list files = tree_glob(world->tree, "/etc", "ld.so.conf.d/*.conf");
    VEC_PUSH(world->arena, files, "/etc/ld.so.conf");
    struct map seen = {0};
    VEC_EACH (file, files) {
        text_list folders = regex_all(world->arena, "^\\h*(/[^#\\n]*[^#\\s])",
                                      tree_read_text(world->tree, world->arena, *file));
        VEC_EACH (folder, folders)
            map_add_once(world->arena, &seen, all, *folder);
    }
    return ldconfig_folders(world);
}

text_list loader_default_folders(struct tree *tree)
{
    const char *loader = loader_of_tree(tree);
    return loader ? binary_ld_so_build(binary_at(tree, loader))->default_folders : (text_list){0};
}

bool may_be_nvidias(const char *name)
{
    return text_starts_with(name, "libcu") || text_starts_with(name, "libnv") ||
           text_starts_with(name, "libnccl");
}

// Of the files with one SONAME, the link goes to the highest name.
static void read_folder(const struct world *world, const char *folder, ldcache *entries,
                        link_change_list *links)
{
    struct arena *arena = world->arena;
    struct map highest = {0};
    text_list sonames = {0};
    text_list names = tree_list(world->tree, folder);
    VEC_EACH (name, names) {
        const char *path = path_join(arena, folder, *name);
        struct binary *binary = may_be_nvidias(*name) ? binary_at(world->tree, path) : NULL;
        const char *soname = binary ? binary_header(binary)->soname : NULL;
        const char *rival = soname ? map_get(&highest, soname) : NULL;
        if (!soname || text_contains(soname, "/") || (rival && strverscmp(rival, *name) > 0))
            continue;
        map_put(arena, &highest, soname, (void *)*name);
        if (!rival)
            VEC_PUSH(arena, sonames, soname);
    }
    VEC_EACH (soname, sonames) {
        const char *target = map_get(&highest, *soname);
        const char *path = path_join(arena, folder, *soname);
        const struct node *link = tree_find_link(world->tree, path);
        struct node *file = tree_find(world->tree, path_join(arena, folder, target));
        if (tree_find(world->tree, path) != file &&
            (link->presence != PRESENT || link->kind == NODE_LINK))
            VEC_PUSH(arena, *links, (struct link_change){path, target});
        uint16_t machine = binary_header(binary_of(world->tree, file))->machine;
        VEC_PUSH(arena, *entries,
                 (struct ldcache_entry){*soname, path, .flags = ld_cache_flags(machine)});
    }
}

const ldcache *ldconfig_simulate(const struct world *world, link_change_list *links)
{
    ldcache *entries = ARENA_NEW(world->arena, ldcache);
    text_list folders = ldconfig_folders(world);
    text_list defaults = loader_default_folders(world->tree);
    VEC_EACH (folder, defaults)
        text_list_add_once(world->arena, &folders, *folder);
    VEC_EACH (folder, folders)
        read_folder(world, *folder, entries, links);
    ldcache old = world_ld_cache(world, "/etc/ld.so.cache");
    VEC_EACH (entry, old) {
        const char *folder = path_parent(world->arena, entry->path);
        if (!may_be_nvidias(entry->name) || text_list_has(folders, folder))
            VEC_PUSH(world->arena, *entries, *entry);
    }
    return entries;
}

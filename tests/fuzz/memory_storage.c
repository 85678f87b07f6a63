#include "memory_storage.h"

#include "base/path.h"

#include <string.h>

struct entry {
    struct source source;
    enum node_kind kind;
    const uint8_t *bytes;
    const char *link_target;
    text_list names;
};

static size_t read_entry(struct source *source, uint64_t offset, void *buffer, size_t size)
{
    uint64_t left = offset < source->size ? source->size - offset : 0;
    size = size < left ? size : left;
    if (size)
        memcpy(buffer, ((struct entry *)source)->bytes + offset, size);
    return size;
}

static struct entry *find(const struct memory_storage *memory, const char *path)
{
    struct entry *entry = map_get((struct map *)&memory->entries, path);
    return entry || !memory->below ? entry : find(memory->below, path);
}

static void describe(struct storage *storage, struct node *node)
{
    const struct entry *entry = find((struct memory_storage *)storage, node->path);
    node->presence = entry ? PRESENT : ABSENT;
    if (!entry)
        return;
    node->kind = entry->kind;
    node->link_target = entry->link_target;
    node->inode = (uintptr_t)entry;
    node->executable = true;
}

static struct listing list(struct storage *storage, const char *path)
{
    const struct entry *entry = find((struct memory_storage *)storage, path);
    text_list names = entry ? entry->names : (text_list){0};
    return (struct listing){.names = {names.items, names.count, names.count}};
}

static struct source *open_file(struct storage *storage, const char *path)
{
    struct entry *entry = find((struct memory_storage *)storage, path);
    return entry ? &entry->source : NULL;
}

static bool may_use(struct storage *storage, const char *path)
{
    return find((struct memory_storage *)storage, path);
}

static struct entry *add(struct memory_storage *memory, const char *path, enum node_kind kind);

// One that lies below is copied, since it outlives this storage.
static struct entry *own_folder(struct memory_storage *memory, const char *path)
{
    struct entry *folder = map_get(&memory->entries, path);
    if (folder)
        return folder;
    text_list names = list(&memory->storage, path).names;
    folder = add(memory, path, NODE_FOLDER);
    VEC_EACH (name, names)
        VEC_PUSH(memory->arena, folder->names, *name);
    return folder;
}

static struct entry *add(struct memory_storage *memory, const char *path, enum node_kind kind)
{
    struct arena *arena = memory->arena;
    if (!find(memory, path) && !text_equal(path, "/")) {
        struct entry *folder = own_folder(memory, path_parent(arena, path));
        VEC_PUSH(arena, folder->names, path_name(path));
    }
    struct entry *entry = ARENA_NEW(arena, struct entry);
    *entry = (struct entry){{.read = read_entry}, .kind = kind};
    map_put(arena, &memory->entries, path, entry);
    return entry;
}

struct memory_storage *memory_storage_new(struct arena *arena, const struct memory_storage *below)
{
    struct memory_storage *memory = ARENA_NEW(arena, struct memory_storage);
    *memory = (struct memory_storage){
        {describe, list, open_file, may_use, read_errors_new(arena)}, arena, .below = below};
    own_folder(memory, "/");
    return memory;
}

void memory_add_file(struct memory_storage *memory, const char *path, struct cursor bytes)
{
    struct entry *entry = add(memory, path, NODE_FILE);
    entry->bytes = bytes.data;
    entry->source.size = bytes.size;
}

void memory_add_link(struct memory_storage *memory, const char *path, const char *target)
{
    add(memory, path, NODE_LINK)->link_target = target;
}

void memory_add_copy(struct memory_storage *memory, struct storage *from, const char *folder)
{
    struct arena *arena = memory->arena;
    own_folder(memory, folder);
    text_list names = text_list_sorted(arena, from->list(from, folder).names);
    VEC_EACH (name, names) {
        struct node node = {.path = path_join(arena, folder, *name)};
        from->describe(from, &node);
        if (node.kind == NODE_FOLDER) {
            memory_add_copy(memory, from, node.path);
        } else if (node.kind == NODE_LINK) {
            memory_add_link(memory, node.path, node.link_target);
        } else {
            struct source *file = from->open(from, node.path);
            memory_add_file(memory, node.path,
                            source_load(arena, file, (struct extent){0, file->size}));
        }
    }
}

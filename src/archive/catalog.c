// Follows layer.md of the OCI image specification.
#include "archive/catalog.h"

#include "base/path.h"
#include "os/file_pool.h"

#include <string.h>

enum { MAX_LINKS = 40 };

static const char WHITEOUT[] = ".wh.";
static const char OPAQUE[] = ".wh..wh..opq";

struct entry {
    uint8_t kind; // an enum node_kind
    bool executable;
    bool raises_privileges;
    uint16_t layer;     // the last that wrote it, or anything below it
    uint16_t opaque_in; // the last that took the lower layers out of it
    uint32_t inode;
    uint16_t depth;
    struct rights rights;
    union {
        struct content content;
        const char *link_target;
        struct {
            struct map children; // NULL for one that was taken out
            struct entry *parent;
        };
    };
};

struct catalog {
    struct storage storage;
    struct arena *arena;
    struct entry root;
    uint16_t layer;
    uint32_t inodes;
    size_t steps; // through links and to folders that no member names
    struct file_pool *files;
    struct account account;
    // The last member's folder, since most follow one another. NULL after anything was replaced.
    struct entry *recent;
    char recent_path[512];
};

static struct entry *put(struct catalog *catalog, struct entry *folder, const char *name,
                         struct entry entry)
{
    struct entry *kept = ARENA_NEW(catalog->arena, struct entry);
    *kept = entry;
    kept->layer = catalog->layer;
    kept->inode = entry.inode ? entry.inode : ++catalog->inodes;
    kept->depth = folder->depth + 1;
    if (kept->kind == NODE_FOLDER)
        kept->parent = folder;
    map_put(catalog->arena, &folder->children, text_copy(catalog->arena, name, strlen(name)), kept);
    return kept;
}

// The folder at the first `length` bytes of `path`. NULL if there is none, or links go in a circle.
static struct entry *folder_at(struct catalog *catalog, struct entry *folder, const char *path,
                               size_t length, bool makes, int *links)
{
    for (const char *end = path + length; folder && path < end; path++) {
        char name[256];
        size_t size = strcspn(path, "/");
        if (size >= sizeof(name) || folder->depth >= 2 * ARCHIVE_MAX_DEPTH)
            return NULL;
        *(char *)mempcpy(name, path, size) = '\0';
        path += size;
        struct entry *next = !size || text_equal(name, ".") ? folder
                             : text_equal(name, "..")       ? folder->parent
                                                            : map_get(&folder->children, name);
        if (next && next->kind == NODE_LINK) {
            const char *target = next->link_target;
            catalog->steps += strlen(target) / 64;
            next = ++*links > MAX_LINKS
                       ? NULL
                       : folder_at(catalog, *target == '/' ? &catalog->root : folder, target,
                                   strlen(target), makes, links);
        } else if (!next || next->kind != NODE_FOLDER) {
            next = makes ? put(catalog, folder, name, (struct entry){.kind = NODE_FOLDER}) : NULL;
            catalog->steps += makes;
        }
        folder = next;
        if (folder && makes)
            folder->layer = catalog->layer;
    }
    return folder;
}

static struct entry *parent_of(struct catalog *catalog, const char *path, bool makes)
{
    return folder_at(catalog, &catalog->root, path, (size_t)(path_name(path) - path), makes,
                     &(int){0});
}

static struct entry *entry_at(struct catalog *catalog, const char *path)
{
    struct entry *folder = parent_of(catalog, path, false);
    return folder && *path_name(path) ? map_get(&folder->children, path_name(path)) : folder;
}

static void hide_lower_children(struct catalog *catalog, struct entry *folder)
{
    if (folder->opaque_in == catalog->layer)
        return;
    folder->opaque_in = catalog->layer;
    struct arena scratch = {0};
    text_list names = map_keys(&scratch, &folder->children);
    struct map old = folder->children;
    folder->children = (struct map){0};
    VEC_EACH (name, names) {
        struct entry *entry = map_get(&old, *name);
        if (!entry || entry->layer < catalog->layer)
            continue;
        map_put(catalog->arena, &folder->children, *name, entry);
        if (entry->kind == NODE_FOLDER)
            hide_lower_children(catalog, entry);
    }
    arena_deinit(&scratch);
}

// A whiteout leaves what its own layer has written, wherever it stands in the archive.
static void hide_lower(struct catalog *catalog, struct entry *folder, const char *name)
{
    struct entry *entry = map_get(&folder->children, name);
    if (entry && entry->layer < catalog->layer)
        map_put(catalog->arena, &folder->children, text_copy(catalog->arena, name, strlen(name)),
                NULL);
    else if (entry && entry->kind == NODE_FOLDER)
        hide_lower_children(catalog, entry);
}

static struct entry *make_parent(struct catalog *catalog, const char *path, size_t length)
{
    if (length >= sizeof(catalog->recent_path)) {
        catalog->recent = NULL;
        return parent_of(catalog, path, true);
    }
    if (!catalog->recent || catalog->recent_path[length] ||
        memcmp(catalog->recent_path, path, length) != 0) {
        catalog->recent = parent_of(catalog, path, true);
        *(char *)mempcpy(catalog->recent_path, path, length) = '\0';
    }
    return catalog->recent;
}

static const char *add_at(struct catalog *catalog, const char *path, const struct member *member)
{
    const char *name = path_name(path);
    bool is_whiteout = catalog->layer && text_starts_with(name, WHITEOUT);
    struct entry *folder = is_whiteout ? parent_of(catalog, path, false)
                                       : make_parent(catalog, path, (size_t)(name - path));
    if (catalog->steps > ARCHIVE_MAX_MEMBERS)
        return text_format(catalog->arena, "passes the limit of %d members", ARCHIVE_MAX_MEMBERS);
    if (!folder || !*name || text_equal(name, ".") || text_equal(name, ".."))
        return NULL;
    struct entry *old = map_get(&folder->children, name);
    if (old || is_whiteout)
        catalog->recent = NULL;
    struct entry entry = {(uint8_t)member->kind, member->executable,
                          .raises_privileges = member->raises_privileges, .rights = member->rights};
    if (is_whiteout && text_equal(name, OPAQUE)) {
        hide_lower_children(catalog, folder);
    } else if (is_whiteout) {
        hide_lower(catalog, folder, name + strlen(WHITEOUT));
    } else if (member->is_hard_link) {
        const struct entry *same = entry_at(catalog, member->link);
        if (!same || same->kind == NODE_FOLDER)
            return text_format(catalog->arena, "links `%s` to `%s`, which is no file of the image",
                               path, member->link);
        put(catalog, folder, name, *same);
    } else if (member->kind == NODE_FOLDER && old && old->kind == NODE_FOLDER) {
        old->layer = catalog->layer;
        old->rights = member->rights;
    } else if (member->kind != NODE_LINK || text_is_set(member->link)) {
        if (member->kind == NODE_FILE)
            entry.content = member->content;
        else if (member->kind == NODE_LINK)
            entry.link_target = text_copy(catalog->arena, member->link, strlen(member->link));
        put(catalog, folder, name, entry);
    }
    return NULL;
}

const char *catalog_add(void *context, const struct member *member)
{
    size_t length = strlen(member->path);
    if (!length || member->path[length - 1] != '/')
        return add_at(context, member->path, member);
    while (length && member->path[length - 1] == '/')
        length--;
    struct arena scratch = {0};
    const char *fault = add_at(context, text_copy(&scratch, member->path, length), member);
    arena_deinit(&scratch);
    return fault;
}

enum { MAY_ENTER = 1, MAY_READ = 4 };

static bool allows(const struct catalog *catalog, const struct entry *entry, unsigned right)
{
    const struct account *account = &catalog->account;
    unsigned shift = 0;
    VEC_EACH (group, account->groups)
        shift = *group == entry->rights.group ? 3 : shift;
    shift = account->user == entry->rights.user ? 6 : shift;
    return !account->user || !(entry->rights.denied >> shift & right);
}

static void describe(struct storage *storage, struct node *node)
{
    struct catalog *catalog = (struct catalog *)storage;
    const struct entry *folder =
        catalog->account.user ? parent_of(catalog, node->path, false) : NULL;
    if (folder && !allows(catalog, folder, MAY_ENTER)) {
        node->presence = UNREADABLE;
        return;
    }
    const struct entry *entry = entry_at(catalog, node->path);
    node->presence = entry ? PRESENT : ABSENT;
    if (!entry)
        return;
    node->kind = (enum node_kind)entry->kind;
    node->link_target = entry->kind == NODE_LINK ? entry->link_target : NULL;
    node->device = UINT64_MAX; // apart from any disk's
    node->inode = entry->inode;
    node->executable = entry->executable;
    node->raises_privileges = entry->raises_privileges;
}

static struct listing list(struct storage *storage, const char *path)
{
    struct catalog *catalog = (struct catalog *)storage;
    const struct entry *folder = entry_at(catalog, path);
    if (!allows(catalog, folder, MAY_READ))
        return (struct listing){.was_refused = true};
    text_list names = map_keys(catalog->arena, &folder->children);
    text_list kept = {0};
    VEC_EACH (name, names) {
        if (map_get(&folder->children, *name))
            VEC_PUSH(catalog->arena, kept, *name);
    }
    return (struct listing){.names = text_list_sorted(catalog->arena, kept)};
}

static file_handle open_handle(void *owner, const char *path, uint64_t *size)
{
    const struct entry *file = entry_at(owner, path);
    if (!file || file->kind != NODE_FILE)
        return NO_FILE;
    *size = file->content.size;
    return (file_handle)&file->content;
}

static size_t read_handle(file_handle file, uint64_t offset, void *buffer, size_t size)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const struct content *content = (const struct content *)file;
    return offset >= content_kept(content) ? REST_NOT_KEPT
                                           : content_read(content, offset, buffer, size);
}

static void close_handle(file_handle file)
{
    (void)file;
}

static struct source *open_file(struct storage *storage, const char *path)
{
    struct catalog *catalog = (struct catalog *)storage;
    const struct entry *file = entry_at(catalog, path);
    return file && !allows(catalog, file, MAY_READ) ? NULL : file_pool_open(catalog->files, path);
}

// Whoever builds an image may write anywhere in it.
static bool may_use(struct storage *storage, const char *path)
{
    (void)storage;
    (void)path;
    return true;
}

struct catalog *catalog_new(struct arena *arena)
{
    struct catalog *catalog = ARENA_NEW(arena, struct catalog);
    *catalog = (struct catalog){{describe, list, open_file, may_use, read_errors_new(arena)},
                                arena,
                                .root.kind = NODE_FOLDER};
    catalog->root.parent = &catalog->root;
    catalog->files =
        file_pool_new(catalog->storage.read_errors,
                      (struct file_calls){open_handle, read_handle, close_handle}, catalog);
    return catalog;
}

void catalog_start_layer(struct catalog *catalog)
{
    catalog->layer++;
    catalog->recent = NULL;
}

struct storage *catalog_storage(struct catalog *catalog)
{
    return &catalog->storage;
}

void catalog_read_as(struct catalog *catalog, struct account account)
{
    catalog->account = account;
}

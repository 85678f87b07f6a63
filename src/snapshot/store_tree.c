// The names that were asked about, folder within folder.
#include "base/path.h"
#include "snapshot/excerpts.h"
#include "snapshot/store.h"

#include <string.h>

struct storing {
    const struct world *world;
    struct tree *tree;
    const struct privacy *privacy;
    const struct bystanders *bystanders;
    struct map children; // a folder's path to its node_refs
};

// A common name is replaced only where it is the home folder's, which takes the whole path to see.
static const char *public_name(const struct storing *storing, const char *folder, const char *name)
{
    return path_name(made_public(storing->privacy, path_join(storing->tree->arena, folder, name)));
}

static void store_listing(const struct storing *storing, const struct node *folder,
                          struct stored_node *stored)
{
    struct arena *arena = storing->tree->arena;
    stored->listing = folder->listing->was_refused ? LISTING_REFUSED : LISTED_WHOLE;
    VEC_EACH (name, folder->listing->names) {
        const char *path = path_join(arena, folder->path, *name);
        if (map_get(&storing->tree->nodes, path)
                ? !bystanders_hold_package(storing->bystanders, path)
                : !stored->is_private && listings_keep(folder->path, *name))
            VEC_PUSH(arena, stored->names, public_name(storing, folder->path, *name));
        else
            stored->listing = LISTED_IN_PART;
    }
    if (stored->listing == LISTED_IN_PART)
        stored->patterns = folder->listing->patterns;
}

static void store_text(const struct world *world, const struct node *file,
                       struct stored_node *stored)
{
    struct arena scratch = {0};
    // A notebook may be larger than any other text.
    struct cursor bytes = text_ends_with(file->read_as, ".ipynb")
                              ? (struct cursor){.overrun = true}
                              : tree_read(world->tree, &scratch, file->path);
    stored->holds_zeros = !bytes.overrun && memchr(bytes.data, '\0', bytes.size);
    stored->text = excerpt_of(world, file->read_as);
    arena_deinit(&scratch);
}

// Python takes any other line of a .pth file for a folder's name.
static bool looks_like_code(const char *name)
{
    return strpbrk(name, "=;") || strspn(name, " \t");
}

static struct stored_node store_node(const struct storing *storing, const struct node *node,
                                     bool is_private)
{
    struct tree *tree = storing->tree;
    struct stored_node stored = {path_name(made_public(storing->privacy, node->path)), node->kind,
                                 .is_unreadable = node->presence != PRESENT};
    if (stored.is_unreadable)
        return stored;
    stored.link_target = node->link_target;
    stored.executable = node->executable && node->kind == NODE_FILE;
    stored.raises_privileges = node->raises_privileges && node->kind == NODE_FILE;
    stored.was_refused = node->was_refused;
    stored.is_read_only =
        node->kind == NODE_FOLDER && !tree->storage->may_use(tree->storage, node->path);
    stored.binary = node->binary ? node->binary->number : 0;
    if (node->read_as)
        store_text(storing->world, node, &stored);
    is_private = node->kind == NODE_FOLDER &&
                 bystanders_hold_folder(storing->bystanders, node->path, is_private);
    stored.is_private = is_private;
    if (node->listing)
        store_listing(storing, node, &stored);
    stored.is_private &= stored.listing == LISTED_IN_PART;
    const node_refs *children = map_get(&storing->children, node->path);
    for (size_t i = 0; children && i < children->count; i++) {
        const char *name = path_name(children->items[i]->path);
        if (children->items[i]->presence != ABSENT) {
            struct stored_node entry = store_node(storing, children->items[i], is_private);
            VEC_PUSH(tree->arena, stored.entries, entry);
        } else if (!looks_like_code(name) && stored.listing != LISTED_WHOLE &&
                   !(stored.listing == LISTED_IN_PART && !stored.is_private &&
                     listings_keep(node->path, name))) {
            VEC_PUSH(tree->arena, stored.absent, public_name(storing, node->path, name));
        }
    }
    return stored;
}

void store_tree(const struct bystanders *bystanders, const struct privacy *privacy,
                struct stored_snapshot *snapshot)
{
    const struct world *world = bystanders->world;
    struct tree *tree = world->tree;
    struct arena *arena = tree->arena;
    struct storing storing = {world, tree, .privacy = privacy, .bystanders = bystanders};
    struct node *root = tree_find(tree, "/");
    node_refs files = {0};
    text_list paths = text_list_sorted(arena, map_keys(arena, &tree->nodes));
    VEC_EACH (path, paths) {
        struct node *node = map_get(&tree->nodes, *path);
        if (node->presence != ABSENT && bystanders_hold_package(bystanders, *path))
            continue;
        const char *parent = path_parent(arena, *path);
        node_refs *siblings = map_get(&storing.children, parent);
        if (!siblings)
            map_put(arena, &storing.children, parent, siblings = ARENA_NEW(arena, node_refs));
        if (node != root)
            VEC_PUSH(arena, *siblings, node);
        if (node->binary)
            VEC_PUSH(arena, files, node);
    }
    snapshot->binaries = store_binaries(arena, files);
    snapshot->root = store_node(&storing, root, false);
}

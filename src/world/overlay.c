#include "world/overlay.h"

#include "base/path.h"

#include <string.h>

struct overlay {
    struct storage storage;
    struct tree *base;
    link_change_list links; // their folders have no symlinks in them
};

static void describe(struct storage *storage, struct node *node)
{
    const struct overlay *overlay = (struct overlay *)storage;
    const char *path = node->path;
    *node = *tree_find_link(overlay->base, path);
    node->path = path;
    node->listing = NULL;
    node->spellings = NULL;
    VEC_EACH (link, overlay->links) {
        if (text_equal(link->path, path))
            *node = (struct node){link->target ? PRESENT : ABSENT, NODE_LINK, path,
                                  .link_target = link->target};
        else if (node->presence == ABSENT && path_is_under(link->path, path))
            *node = (struct node){PRESENT, NODE_FOLDER, .path = path};
    }
}

static struct listing list(struct storage *storage, const char *path)
{
    const struct overlay *overlay = (struct overlay *)storage;
    struct arena *arena = overlay->base->arena;
    struct listing listing = {tree_list(overlay->base, path),
                              .was_refused = tree_hides(overlay->base, path)};
    listing.names.capacity = listing.names.count; // so that a new name goes into a copy
    VEC_EACH (link, overlay->links) {
        if (text_equal(path_parent(arena, link->path), path))
            text_list_add_once(arena, &listing.names, path_name(link->path));
    }
    return listing;
}

static struct source *open_file(struct storage *storage, const char *path)
{
    struct storage *below = ((struct overlay *)storage)->base->storage;
    return below->open(below, path);
}

static bool may_use(struct storage *storage, const char *path)
{
    struct storage *below = ((struct overlay *)storage)->base->storage;
    return below->may_use(below, path);
}

static const char *resolved_folder(struct tree *tree, const char *path)
{
    if (tree_exists(tree, path) || !strchr(path, '/'))
        return tree_find(tree, path)->path;
    return path_join(tree->arena, resolved_folder(tree, path_parent(tree->arena, path)),
                     path_name(path));
}

struct tree *tree_with_links(struct tree *base, link_change_list links)
{
    struct arena *arena = base->arena;
    struct overlay *overlay = ARENA_NEW(arena, struct overlay);
    *overlay = (struct overlay){{describe, list, open_file, may_use, tree_read_errors(base)},
                                .base = base};
    VEC_EACH (link, links) {
        const char *folder = resolved_folder(base, path_parent(arena, link->path));
        VEC_PUSH(
            arena, overlay->links,
            (struct link_change){path_join(arena, folder, path_name(link->path)), link->target});
    }
    struct tree *tree = tree_new(arena, &overlay->storage, base->ignores_case);
    tree->base = base;
    return tree;
}

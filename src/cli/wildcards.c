#include "cli/wildcards.h"

#include "base/path.h"
#include "os/machine.h"

#include <fnmatch.h>
#include <string.h>

static bool has_wildcard(const char *text)
{
    return strpbrk(text, "*?");
}

static void add_matches(struct tree *tree, const char *folder, const char *part, text_list *paths)
{
    struct arena *arena = tree->arena;
    if (!has_wildcard(part)) {
        if (tree_exists(tree, path_join(arena, folder, part)))
            VEC_PUSH(arena, *paths, path_join(arena, folder, part));
        return;
    }
    // On Windows a bracket is only a bracket.
    const char *pattern = text_join(arena, text_split(arena, part, "["), "\\[");
    text_list names = text_list_sorted(arena, tree_list(tree, folder));
    VEC_EACH (name, names) {
        if (fnmatch(pattern, *name, FNM_CASEFOLD) == 0)
            VEC_PUSH(arena, *paths, path_join(arena, folder, *name));
    }
}

static text_list matching(const struct world *world, const char *word)
{
    text_list paths = {0};
    VEC_PUSH(world->arena, paths, "/");
    text_list parts = text_words(world->arena, world_path(world, word), "/\\");
    VEC_EACH (part, parts) {
        text_list matches = {0};
        VEC_EACH (folder, paths)
            add_matches(world->tree, *folder, *part, &matches);
        paths = matches;
    }
    return paths;
}

text_list wildcards_expanded(const struct world *world, text_list words)
{
    if (machine_system() != SYSTEM_WINDOWS)
        return words;
    text_list expanded = {0};
    VEC_EACH (word, words) {
        text_list paths = has_wildcard(*word) ? matching(world, *word) : (text_list){0};
        if (!paths.count)
            VEC_PUSH(world->arena, expanded, *word);
        VEC_EACH (path, paths)
            VEC_PUSH(world->arena, expanded, *path);
    }
    return expanded;
}

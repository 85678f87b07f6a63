// The scripts and notebooks of a project's folder, any of which the user may run.
#include "base/path.h"
#include "base/regex.h"
#include "python/project.h"
#include "trace/walk.h"

#include <string.h>

enum { MAX_FILES = 20000, MAX_ENTRIES = 200000, MAX_DEPTH = 8, LARGEST_CODE_FOLDER = 5000 };

// These hold no code of the project's, or only copies of it.
static const char SKIPPED[] =
    "\\A([._].*(?<!\\.py)|build|dist|node_modules|site-packages|wandb|mlruns|.*\\.egg-info)\\z";
// The program can do without what only these import.
static const char BESIDE[] = "(?i)\\A(tests?|testing|docs?|examples?|bench(?:marks?)?|third[-_]?"
                             "party|vendor|legacy|archive|old|"
                             "(?:setup|conftest|noxfile|test_.*|.*_test)\\.py)\\z";

struct search {
    struct walk *walk;
    struct regex *skipped;
    struct regex *beside;
    struct world unrecorded;
    size_t files;
    size_t entries;
};

void walk_script(struct walk *walk, const char *path, struct route route)
{
    struct module *module = ARENA_NEW(walk->arena, struct module);
    *module = (struct module){"__main__", MODULE_SOURCE, path, .is_own = true};
    struct scope *scope = ARENA_NEW(walk->arena, struct scope);
    *scope = (struct scope){module, "", .is_main = true, .is_read_whole = true};
    walk->script = path;
    walk->user_has_changed_path = false;
    walk_module(walk, scope, route);
}

static void walk_folder(struct search *search, const char *folder, int depth, struct route route)
{
    struct walk *walk = search->walk;
    struct tree *tree = walk->finder->tree;
    text_list names = text_list_sorted(walk->arena, tree_list(tree, folder));
    for (int pass = 0; pass < 2; pass++) {
        VEC_EACH (name, names) {
            bool is_code = text_ends_with(*name, ".py") || text_ends_with(*name, ".ipynb");
            // A data set is passed over without a look at each of its files.
            if (is_code != !pass || regex_find(search->skipped, *name, strlen(*name), 0) ||
                (!is_code && (strchr(*name, '.') || names.count > LARGEST_CODE_FOLDER)))
                continue;
            if (search->files >= MAX_FILES || ++search->entries > MAX_ENTRIES) {
                walk->trace->is_cut_short |= is_code;
                continue;
            }
            const char *path = path_join(walk->arena, folder, *name);
            struct route inner = route;
            if (regex_find(search->beside, *name, strlen(*name), 0))
                inner = (struct route){NEED_OPTIONAL, NEED_OPTIONAL, .catches_absence = true};
            // Only the scripts at the top are known to be meant for this environment.
            inner.tolerates_absence |= !is_code;
            search->files += is_code;
            if (is_code)
                walk_script(walk, path, inner);
            else if (depth < MAX_DEPTH && tree_find_link(tree, path)->kind == NODE_FOLDER &&
                     !folder_is_environment(&search->unrecorded, path))
                walk_folder(search, path, depth + 1, inner);
        }
    }
}

void walk_project(struct walk *walk, const char *folder)
{
    struct search search = {walk, regex_compile(walk->arena, SKIPPED),
                            .beside = regex_compile(walk->arena, BESIDE),
                            .unrecorded = world_unrecorded(walk->request->world)};
    walk_folder(&search, folder, 0, (struct route){0});
    regex_release(search.skipped);
    regex_release(search.beside);
}

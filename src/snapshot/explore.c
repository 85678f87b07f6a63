#include "snapshot/explore.h"

#include "base/path.h"
#include "base/windows_path.h"
#include "examine/target.h"
#include "fix/fixes.h"
#include "knowledge/libraries.h"
#include "loader/loader.h"
#include "survey/needs.h"
#include "survey/removal.h"

enum { MAX_FOLDERS = 48 };

// Machines from old to new. Which files a framework opens, and which a fix looks at, depends on
// them.
static const struct {
    const char *driver;
    const char *cc;
} MACHINES[] = {{"340", "3.0"}, {"470", "6.1"}, {"525", "7.5"}, {"550", "8.6"}, {"999", "12.0"}};

static void ask(const struct world *world, struct question question, bool with_fixes)
{
    struct diagnosis *diagnosis = ARENA_NEW(world->arena, struct diagnosis);
    if (diagnose(world, &question, diagnosis) || !with_fixes)
        return;
    find_fixes(world, &question, diagnosis);
    write_commands(world, diagnosis);
    needs_of(world, diagnosis, &(struct needs){0});
}

static struct world with_gpu(const struct world *world, const char *cc)
{
    struct world changed = *world;
    struct gpu *gpu = ARENA_NEW(world->arena, struct gpu);
    *gpu = (struct gpu){"GPU", version_parse(cc), .minor = -1};
    host_assume_gpus(&changed.host, (gpu_list){gpu, 1, 1});
    changed.environment =
        environment_with(world->arena, world->environment, "CUDA_VISIBLE_DEVICES", NULL);
    return changed;
}

static void try_machines(const struct world *world, const struct question *question)
{
    for (size_t i = 0; i < COUNT_OF(MACHINES); i++) {
        struct world other = with_gpu(world, MACHINES[i].cc);
        host_assume_driver(&other.host, version_parse(MACHINES[i].driver));
        ask(&other, *question, true);
    }
}

static bool is_of_use(const struct diagnosis *diagnosis, const char *stem)
{
    VEC_EACH (process, diagnosis->examination.processes) {
        VEC_EACH (library, process->libraries) {
            if (text_equal(library->stem, stem))
                return true;
        }
    }
    return false;
}

// `list` asks this of the shell's Python. An environment other than the target is left unread.
static void ask_what_is_in_use(const struct world *world, const struct diagnosis *diagnosis)
{
    struct target shell;
    const struct python *own = diagnosis->examination.python;
    const char *prefix = target_resolve(world, NULL, NULL, &shell)
                             ? "/usr"
                             : path_parent(world->arena, path_parent(world->arena, shell.path));
    if (text_equal(prefix, "/usr") || text_equal(prefix, "/") ||
        (own && path_is_under(shell.path, diagnosis->examination.path)))
        ask(world, (struct question){.is_what_if = true}, false);
}

// The other copies of what the target loads: first those that the diagnosis names.
static text_list find_alternatives(const struct world *world, const struct diagnosis *diagnosis,
                                   struct progress *progress)
{
    text_list paths = {0};
    VEC_EACH (copy, diagnosis->unused)
        VEC_PUSH(world->arena, paths, (*copy)->path);
    struct inventory inventory;
    find_installed(world, (text_list){0}, progress, &inventory);
    ask_what_is_in_use(world, diagnosis);
    VEC_EACH (installation, inventory.installations) {
        if (!environment_kind(world, installation->root) ||
            text_equal(installation->root, diagnosis->examination.path))
            find_removals(world, installation);
        VEC_EACH (item, installation->items) {
            if (!item->flag &&
                is_of_use(diagnosis, library_stem(world->arena, path_name(item->path))))
                VEC_PUSH(world->arena, paths, item->path);
        }
    }
    return paths;
}

static void try_variable(const struct world *world, struct question question, const char *name,
                         const char *value, bool with_fixes)
{
    struct world other = *world;
    other.environment = environment_with(world->arena, world->environment, name, value);
    ask(&other, question, with_fixes);
}

static void try_folders(const struct world *world, const struct question *question,
                        text_list alternatives, struct progress *progress)
{
    struct arena *arena = world->arena;
    const struct system_terms *terms = &SYSTEMS[world->system];
    const char *old = world_variable(world, terms->library_variable);
    text_list folders = {0};
    VEC_EACH (path, alternatives) {
        if (folders.count < MAX_FOLDERS)
            text_list_add_once(arena, &folders, path_parent(arena, *path));
        if (text_list_has(folders, path_parent(arena, *path)) && binary_at(world->tree, *path))
            loader_start(ARENA_NEW(arena, struct loader), world, (struct search_hook){0}, *path);
    }
    VEC_EACH (folder, folders) {
        progress->tell(progress, *folder);
        try_variable(world, *question, terms->library_variable,
                     text_format(arena, "%s%s%s", windows_paths_spelled(arena, *folder),
                                 text_is_set(old) ? terms->separator : "", old ? old : ""),
                     false);
    }
}

// With its listing, a folder answers for any library's name.
static void list_search_folders(const struct world *world, const struct diagnosis *diagnosis)
{
    VEC_EACH (process, diagnosis->examination.processes) {
        VEC_EACH (library, process->libraries) {
            VEC_EACH (attempt, library->attempts)
                tree_list(world->tree, path_parent(world->arena, attempt->path));
        }
    }
}

void explore(const struct world *world, const struct question *question,
             const struct diagnosis *diagnosis, struct progress *progress)
{
    struct world anywhere = with_gpu(world, "8.0");
    ask(&anywhere, *question, true);
    try_machines(world, question);
    for (enum container_runtime runtime = RUNTIME_DOCKER;
         world->host.runtime && runtime <= RUNTIME_APPTAINER; runtime++) {
        struct world other = anywhere;
        other.host.runtime = runtime;
        host_assume_driver(&other.host, version_parse("535"));
        ask(&other, *question, true);
    }
    const char *variables[] = {SYSTEMS[world->system].library_variable, "LD_PRELOAD", "PYTHONPATH",
                               "CUDA_HOME", "CUDA_PATH"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        if (world_variable(world, variables[i]))
            try_variable(&anywhere, *question, variables[i], NULL, true);
    }
    try_folders(&anywhere, question, find_alternatives(world, diagnosis, progress), progress);
    list_search_folders(world, diagnosis);
    ask(world, (struct question){.is_host = true}, true);
    struct question build = *question;
    build.is_build = true;
    ask(world, build, true);
}

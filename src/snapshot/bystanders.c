#include "snapshot/bystanders.h"

#include "base/path.h"
#include "base/regex.h"
#include "python/python.h"

#include <string.h>

// The packages in which `list` finds NVIDIA's libraries, with their records.
static const char PUBLIC_IN_SITE[] =
    "(?i)\\A(nvidia(?:_\\w+)?|cusparselt|torch|tensorrt(?:_cu\\d+)?(?:_libs)?|cupy(?:_cuda\\w+)?|"
    "paddle(?:paddle\\w*)?|mxnet(?:_cu\\w+)?|ctranslate2)(?:\\.libs|-\\d.*-info)?\\z";
static const char PUBLIC_IN_CONDA[] =
    "\\A((?:lib)?(?:cuda|cudnn|cublas|cufft|curand|cusolver|cusparse|cutensor|cudss|cufile|nccl|"
    "npp|nvjitlink|nvjpeg|nvshmem|tensorrt))";

// The length of the path's start that is a folder of packages; 0 if there is none.
static size_t holder_length(const char *path)
{
    static const char *const names[] = {"/site-packages", "/dist-packages", "/conda-meta"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *at = strstr(path, names[i]);
        if (at && strchr("/", at[strlen(names[i])]))
            return (size_t)(at - path) + strlen(names[i]);
    }
    return 0;
}

static void add_folder(const struct world *world, struct map *folders, const char *path)
{
    const char *resolved = tree_find(world->tree, path)->path;
    map_put(world->arena, folders, resolved, folders);
    map_put(world->arena, folders, path_join(world->arena, resolved, "conda-meta"), folders);
}

static void add_lender(struct bystanders *bystanders, const char *library)
{
    struct arena *arena = bystanders->world->arena;
    size_t length = library ? holder_length(library) : 0;
    if (length)
        map_put(arena, &bystanders->lenders,
                text_copy(arena, library, length + 1 + strcspn(library + length + 1, "/")),
                bystanders);
}

struct bystanders bystanders_of(const struct world *world, const struct diagnosis *diagnosis)
{
    struct bystanders bystanders = {.world = world};
    const struct examination *examination = &diagnosis->examination;
    const struct python *python = examination->python;
    if (python) {
        add_folder(world, &bystanders.own, python->venv ? python->venv : python->prefix);
        VEC_EACH (entry, python->path)
            add_folder(world, &bystanders.own, *entry);
    }
    if (python && python->sees_base_packages)
        add_folder(world, &bystanders.own, python->prefix);
    VEC_EACH (process, examination->processes) {
        add_lender(&bystanders, process->program);
        VEC_EACH (library, process->libraries)
            add_lender(&bystanders, library->path);
    }
    VEC_EACH (copy, diagnosis->unused)
        add_lender(&bystanders, (*copy)->path);
    bystanders.folder = !python && examination->path ? examination->path : NULL;
    return bystanders;
}

static bool has_entry(const struct world *world, const char *folder, const char *name)
{
    const struct node *node = map_get(&world->tree->nodes, path_join(world->arena, folder, name));
    return node && node->presence == PRESENT;
}

static bool is_own(const struct bystanders *bystanders, const char *folder)
{
    return map_get(&bystanders->own, folder) || text_equal(folder, bystanders->folder) ||
           (bystanders->folder && path_is_under(folder, bystanders->folder));
}

bool bystanders_hold_folder(const struct bystanders *bystanders, const char *folder, bool of_parent)
{
    const struct world *world = bystanders->world;
    return !is_own(bystanders, folder) &&
           (of_parent || holder_length(folder) == strlen(folder) ||
            has_entry(world, folder, "conda-meta") || has_entry(world, folder, "pyvenv.cfg"));
}

bool bystanders_hold_package(const struct bystanders *bystanders, const char *path)
{
    size_t length = holder_length(path);
    if (!length || !path[length])
        return false;
    struct arena scratch = {0};
    const char *holder = text_copy(&scratch, path, length);
    const char *name = text_copy(&scratch, path + length + 1, strcspn(path + length + 1, "/"));
    bool is_private =
        !is_own(bystanders, holder) &&
        !map_get(&bystanders->lenders, path_join(&scratch, holder, name)) &&
        !regex_first(&scratch, text_ends_with(holder, "-meta") ? PUBLIC_IN_CONDA : PUBLIC_IN_SITE,
                     name);
    arena_deinit(&scratch);
    return is_private;
}

#include "survey/removal.h"

#include "base/path.h"
#include "base/regex.h"
#include "survey/dependents.h"
#include "world/layout.h"

#include <string.h>

// NVIDIA's installers keep no package database, and leave an uninstaller. What is sold
// apart from the toolkit is never theirs.
static const char *uninstaller_for(const struct world *world, const char *root,
                                   const struct item *item)
{
    text_list apart = text_words(
        world->arena, "cudnn cudnn-header nccl tensorrt cutensor cudss cusparselt nvshmem", " ");
    struct version release = version_parse(regex_first(world->arena, "/cuda-([\\d.]+)\\z", root));
    bool is_copied =
        text_equal(item->component, "cudart") && version_differs(item->version, release);
    if (text_list_has(apart, item->component) || is_copied || item->flag)
        return NULL;
    text_list own = tree_glob(world->tree, root, "bin/cuda-uninstaller");
    own = own.count ? own : tree_glob(world->tree, root, "bin/uninstall_cuda_*.pl");
    if (own.count && !item->is_compat)
        return own.items[0];
    const char *log = text_equal(root, "/usr")
                          ? tree_read_text(world->tree, world->arena, "/var/lib/nvidia/log")
                          : NULL;
    return text_contains(log, text_format(world->arena, "/%s\n", path_name(item->path)))
               ? "nvidia-uninstall"
               : NULL;
}

static text_list removal_for(const struct world *world, const struct item *item)
{
    struct arena *arena = world->arena;
    // PREFIX and PYTHON stand for the environment that holds the file.
    static const char *const commands[][2] = {{"pip", "PYTHON -m pip uninstall"},
                                              {"uv", "uv pip uninstall --python PYTHON"},
                                              {"conda", "conda remove --prefix PREFIX"},
                                              {"dpkg", "sudo apt remove"},
                                              {"rpm", "sudo dnf remove"},
                                              {"nvidia-installer", "sudo"}};
    const char *prefix =
        item->owner.prefix
            ? item->owner.prefix
            : regex_first(arena, "(?s)\\A(.*)/lib(?:64)?/python[^/]*/\\w+-packages/", item->path);
    const char *tag = regex_first(arena, "/(python[\\d.]*)t?/\\w+-packages/", item->path);
    bool has_own_python =
        prefix && !text_ends_with(prefix, "/.local") && !text_equal(prefix, "/usr/local");
    const char *python = !tag             ? "python3"
                         : has_own_python ? text_format(arena, "%s/bin/%s", prefix, tag)
                                          : tag;
    if (world->system == SYSTEM_WINDOWS) {
        const char *own = regex_first(arena, "(?si)\\A(.*)/Lib/site-packages/", item->path);
        text_list found =
            own ? layout_find(world, own, layout_of(world)->interpreters) : (text_list){0};
        python = found.count ? found.items[0] : "python";
    }
    text_list words = {0};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (text_equal(commands[i][0], item->owner.manager))
            words = text_words(arena, commands[i][1], " ");
    }
    VEC_EACH (word, words) {
        if (text_equal(*word, "PREFIX"))
            *word = prefix ? prefix : ".";
        else if (text_equal(*word, "PYTHON"))
            *word = python;
    }
    if (words.count)
        VEC_PUSH(arena, words, item->owner.package);
    return words;
}

void find_item_owner(const struct world *world, const char *root, struct item *item)
{
    struct owners *owners = owners_of(world);
    // Six letters are enough to tell packages apart.
    size_t letters = strcspn(item->component, "-");
    const char *keyword = text_copy(world->arena, item->component, letters < 6 ? letters : 6);
    item->owner = owner_of_library(owners, item->path, keyword);
    bool is_outside_python = !text_contains(item->path, "-packages/");
    if (!item->owner.manager && is_outside_python && world->system == SYSTEM_LINUX)
        item->owner = rpm_owner(owners, item->path);
    const char *uninstaller =
        !item->owner.manager && is_outside_python ? uninstaller_for(world, root, item) : NULL;
    if (uninstaller)
        item->owner = (struct owner){"nvidia-installer", .package = uninstaller};
}

static bool is_of_the_driver(struct arena *arena, const struct item *item)
{
    return !item->is_stub && !item->is_compat &&
           regex_first(arena, "(?i)\\A(libcuda\\.|libnvidia-|libnvcuvid|nvcuda|nvml)",
                       path_name(item->path));
}

void find_removals(const struct world *world, struct installation *installation)
{
    struct map kept = {0};
    VEC_EACH (item, installation->items) {
        if (item->owner.package && (item->used_by.count || is_of_the_driver(world->arena, item)))
            map_put(world->arena, &kept, item->owner.package, item);
    }
    VEC_EACH (item, installation->items) {
        if (item->owner.package &&
            find_dependents(world, &item->owner, item->path, &item->required_by) &&
            !item->required_by.count && !map_get(&kept, item->owner.package))
            item->removal = removal_for(world, item);
    }
}

#include "fix/packages.h"

#include "knowledge/drivers.h"
#include "knowledge/gpus.h"
#include "loader/loader.h"
#include "stack/python/python.h"

void add_words(struct arena *arena, text_list *words, const char *more)
{
    text_list split = text_words(arena, more, " ");
    VEC_EACH (word, split)
        VEC_PUSH(arena, *words, *word);
}

text_list installer_words(const struct order *order, const struct owner *owner, const char *verb)
{
    struct arena *arena = order->world->arena;
    const struct python *python = order->diagnosis->examination.python;
    text_list words = {0};
    if (owner->prefix) {
        add_words(arena, &words, text_format(arena, "conda %s --prefix", verb));
        VEC_PUSH(arena, words, owner->prefix);
        add_words(arena, &words, text_equal(verb, "install") ? "--channel conda-forge" : NULL);
    } else if (text_equal(owner->manager, "uv")) {
        add_words(arena, &words, text_format(arena, "uv pip %s --python", verb));
        VEC_PUSH(arena, words, python->executable);
    } else {
        VEC_PUSH(arena, words, python->executable);
        bool is_systems = !python->venv && text_starts_with(python->prefix, "/usr") &&
                          !host_runs_container(&order->world->host) && text_equal(verb, "install");
        add_words(arena, &words,
                  text_format(arena, "-m pip %s %s", verb, is_systems ? "--user" : ""));
        // PEP 668: without this, pip refuses even the user site.
        if (!python->venv && python->stdlib &&
            tree_exists(order->world->tree,
                        text_format(arena, "%s/EXTERNALLY-MANAGED", python->stdlib)))
            VEC_PUSH(arena, words, "--break-system-packages");
    }
    return words;
}

bool platform_fits(const struct order *order, const char *machine, const char *glibc)
{
    if (order->world->system == SYSTEM_WINDOWS)
        return text_equal(machine, "windows");
    struct tree *tree = order->world->tree;
    const char *path = loader_of_tree(tree);
    struct binary *loader = path ? binary_at(tree, path) : NULL;
    return loader && text_equal(processor_name(binary_header(loader)->machine), machine) &&
           order->trial->host->kind != HOST_JETSON &&
           !version_below(binary_ld_so_build(loader)->glibc, version_parse(glibc));
}

bool cuda_fits(const struct trial *trial, struct version cuda)
{
    VEC_EACH (seen, trial->gpus) {
        const struct architectures_row *row = architecture_find(seen->gpu->cc);
        if (row && !seen->is_hidden &&
            (version_below(version_parse(row->last_toolkit), cuda) ||
             version_below(version_cut(cuda, 1), version_parse(row->first_toolkit))))
            return false;
    }
    return !version_below(trial->driver.cuda, least_driver_cuda(cuda));
}

bool grant_wish(const struct order *order, struct fix *fix)
{
    if (fix->wish.kind == WISH_COMPAT)
        return choose_compat(order, fix);
    // pip would take a wheel that has lost its files to be installed already.
    if (fix->wish.kind == WISH_LIBRARY && !fix->wish.library->path &&
        fix->wish.library->owner.package)
        return false;
    // The frameworks' table is of builds for Linux, and no package has CUDA for a Mac.
    enum system system = order->world->system;
    if (fix->wish.kind == WISH_FRAMEWORK && fix->wish.build->other_builds)
        trial_note(order->trial, order->finding, "%s", fix->wish.build->other_builds);
    if (system == SYSTEM_MACOS || (system == SYSTEM_WINDOWS && fix->wish.kind == WISH_FRAMEWORK))
        return true;
    if (fix->wish.kind == WISH_LIBRARY)
        choose_libraries(order, fix);
    if (fix->wish.kind == WISH_REINSTALL)
        choose_reinstall(order, fix);
    if (fix->wish.kind == WISH_FRAMEWORK && order->diagnosis->examination.python)
        choose_framework(order, fix);
    return fix->summary && !(fix->is_withheld && order->is_mended);
}

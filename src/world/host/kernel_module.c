// The signs on disk of why the kernel has not loaded NVIDIA's module.
#include "base/path.h"
#include "base/regex.h"
#include "world/host/read.h"

#include <string.h>

static const char *module_for(struct tree *tree, const char *kernel)
{
    struct arena *arena = tree->arena;
    struct arena scratch = {0};
    const char *folder = path_join(arena, "/lib/modules", kernel);
    const char *listed = regex_first(
        arena,
        "^(\\S*\\bnvidia(?:-current|-tesla[-\\d]*|-legacy-\\w+|_\\d+)?(?:-open)?\\.ko[.\\w]*):",
        tree_read_text(tree, &scratch, path_join(arena, folder, "modules.dep")));
    arena_deinit(&scratch);
    if (listed)
        return path_join(arena, folder, listed);
    text_list built = tree_glob(tree, folder, "updates/dkms/nvidia*.ko*");
    return built.count ? built.items[built.count - 1] : NULL;
}

static const char *find_blacklist(struct tree *tree)
{
    struct arena *arena = tree->arena;
    if (regex_first(arena, "(blacklist=(?:\\S*,)?nvidia)(?:[,\\s]|$)",
                    tree_read_text(tree, arena, "/proc/cmdline")))
        return "/proc/cmdline";
    static const char *const folders[] = {"/etc/modprobe.d", "/lib/modprobe.d"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        text_list files = tree_glob(tree, folders[i], "*.conf");
        VEC_EACH (file, files) {
            if (regex_first(arena, "^\\h*(blacklist\\h+nvidia|alias\\h+nvidia\\h+off)\\h*$",
                            tree_read_text(tree, arena, *file)))
                return *file;
        }
    }
    return NULL;
}

// A compressed module hides its end, and so is never called unsigned.
static bool lacks_signature(struct tree *tree, const char *module)
{
    static const char mark[] = "~Module signature appended~\n";
    char end[sizeof(mark)] = {0};
    struct source *source = text_ends_with(module, ".ko") && tree_is_file(tree, module)
                                ? tree_open(tree, tree_find(tree, module))
                                : NULL;
    if (source && source->size >= strlen(mark))
        source_peek(source, source->size - strlen(mark), end, strlen(mark));
    return source && !text_equal(end, mark);
}

void host_read_module_state(struct tree *tree, struct module_state *state)
{
    state->file = state->kernel ? module_for(tree, state->kernel) : NULL;
    text_list kernels = tree_glob(tree, "/lib/modules", "*");
    VEC_EACH (kernel, kernels) {
        if (state->kernel && !state->file && module_for(tree, path_name(*kernel)))
            state->other_kernel = path_name(*kernel);
    }
    state->disabled_by = find_blacklist(tree);
    // Four bytes of attributes, then the value.
    struct cursor variable =
        tree_read(tree, tree->arena,
                  "/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c");
    state->secure_boot = variable.size == 5 && variable.data[4] == 1;
    state->is_unsigned = lacks_signature(tree, state->file);
}

// After its kernels, SGLang's sgl_kernel opens the runtime of the machine's own toolkit, if there
// is one (load_utils.py). Nothing calls that copy, so it is optional.
#include "base/path.h"
#include "frameworks/general.h"

void preload_for_sgl_kernel(const struct import *import)
{
    const struct world *world = import->simulation->world;
    struct arena *arena = world->arena;
    const struct build *torch = process_build(&import->simulation->process, "torch");
    if (!torch || !version_known(torch->cuda))
        return;
    const char *home = world_path_variable(world, "CUDA_HOME");
    home = home ? home : world_path_variable(world, "CUDA_PATH");
    const char *nvcc = home ? NULL : world_find_command(world, "nvcc");
    home = home ? home : nvcc ? path_parent(arena, path_parent(arena, nvcc)) : "/usr/local/cuda";
    const char *folders[] = {path_join(arena, home, "lib"),
                             path_join(arena, home, "lib64"),
                             "/usr/lib/x86_64-linux-gnu",
                             "/usr/lib/aarch64-linux-gnu",
                             "/usr/lib64",
                             "/usr/lib"};
    const int majors[] = {torch->cuda.part[0], 13, 12};
    text_list paths = {0};
    for (size_t i = 0; i < COUNT_OF(folders) * COUNT_OF(majors); i++) {
        const char *path = text_format(arena, "%s/libcudart.so.%d", folders[i / COUNT_OF(majors)],
                                       majors[i % COUNT_OF(majors)]);
        if (tree_exists(world->tree, path))
            VEC_PUSH(arena, paths, path);
    }
    import_open_first(import, import->ctypes, paths, NULL, OPEN_GLOBAL, LOAD_OPTIONAL);
}

// Packages that are compiled against one release of PyTorch, and loaded into its process.
#include "base/regex.h"
#include "identify/candidates.h"
#include "knowledge/libraries.h"
#include "stack/frameworks/framework.h"

static const struct {
    const char *module;
    const char *binary; // relative to the package
    bool survives_failure;
} EXTENSIONS[] = {
    {"torchvision", "_C.so", false}, {"torchaudio", "lib/libtorchaudio*.so", false},
    {"xformers", "_C.so", true},     {"flash_attn", "../flash_attn_2_cuda*.so", false},
    {"vllm", "_C.*so", false},
};

void load_torch_extensions(const struct import *import)
{
    struct simulation *simulation = import->simulation;
    const struct world *world = simulation->world;
    for (size_t i = 0; i < COUNT_OF(EXTENSIONS); i++) {
        const char *folder = python_find_module(world, import->python, EXTENSIONS[i].module);
        text_list files =
            folder ? tree_glob(world->tree, folder, EXTENSIONS[i].binary) : (text_list){0};
        if (!files.count)
            continue;
        struct object *object =
            loader_open(&simulation->loader, import->ctypes, files.items[0], 0, LOAD_AT_USE);
        // torchvision keeps the CUDA that it was built for as a number, and refuses another major.
        const char *version_py = tree_read_text(world->tree, world->arena,
                                                text_format(world->arena, "%s/version.py", folder));
        int number =
            version_parse(regex_first(world->arena, "^\\h*cuda = (\\d{4,5})$", version_py)).part[0];
        struct version cuda = number_as_cuda(number);
        for (size_t j = 0; object && !version_known(cuda) && j < object->elf->needed.count; j++) {
            if (text_starts_with(object->elf->needed.items[j], "libcudart"))
                cuda = version_cut(library_name_version(object->elf->needed.items[j]), 1);
        }
        VEC_PUSH(world->arena, import->build->extensions,
                 (struct extension){EXTENSIONS[i].module,
                                    tree_find(world->tree, files.items[0])->path,
                                    cuda, EXTENSIONS[i].survives_failure});
    }
}

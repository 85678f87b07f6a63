// Packages that are compiled against one release of PyTorch, and loaded into its process.
#include "base/regex.h"
#include "frameworks/general.h"
#include "identify/candidates.h"
#include "knowledge/libraries.h"

bool binary_extends_torch(struct binary *binary)
{
    VEC_EACH (name, binary_header(binary)->needed) {
        if (library_name_starts(*name, "libc10") || library_name_starts(*name, "libtorch.so") ||
            library_name_starts(*name, "libtorch_c") || library_name_starts(*name, "libtorch_p"))
            return true;
    }
    return false;
}

// torchvision's extension.py and torchaudio's _extension compare the CUDAs when imported.
static void read_cuda_check(const struct import *import, const struct object *main)
{
    struct arena *arena = import->simulation->world->arena;
    struct build *build = import->build;
    const char *version_py = import_read(import, "version.py");
    struct version cuda = number_as_cuda(
        version_parse(regex_first(arena, "^\\h*cuda = (\\d{4,5})$", version_py)).part[0]);
    int label =
        version_parse(regex_first(arena, "^__version__ = .*\\+cu(\\d+)", version_py)).part[0];
    build->cuda = version_known(cuda) ? cuda
                  : label             ? version_make(label / 10, label % 10, -1)
                                      : (struct version){0};
    VEC_EACH (name, main->header->needed) {
        if (!version_known(build->cuda) && library_name_starts(*name, "libcudart"))
            build->cuda = version_cut(library_name_version(*name), 1);
    }
    if (text_equal(build->module, "torchvision")) {
        build->extension.cuda_parts =
            text_contains(import_read(import, "extension.py"), "t_minor != tv_minor") ? 2 : 1;
        build->is_cpu_only =
            !binary_has_device_code(main->binary) && text_contains(version_py, "+cpu");
    }
    if (text_equal(build->module, "torchaudio") &&
        text_contains(import_read(import, import_find(import, "_extension/utils.py _extension.py")),
                      "ta_version != t_version"))
        build->extension.cuda_parts = 2;
}

void read_torch_extension(const struct import *import, struct object *main)
{
    struct arena *arena = import->simulation->world->arena;
    struct extension *extension = &import->build->extension;
    const struct object *core = loader_find(&import->simulation->loader, "libc10.so");
    object_list closure = object_closure(arena, main);
    VEC_EACH (object, closure) {
        if ((*object)->phase == main->phase)
            VEC_PUSH(arena, extension->binaries, (*object)->file->path);
    }
    VEC_EACH (requirement, import->build->requirements) {
        if (text_equal(requirement->name, "torch") && !requirement->marker)
            extension->torch = version_parse(requirement_bound(arena, requirement, "=="));
    }
    extension->has_other_abi = core && binary_imports_part(core->binary, "__cxx11") !=
                                           binary_imports_part(main->binary, "__cxx11");
    read_cuda_check(import, main);
}

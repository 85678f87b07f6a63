// PyTorch on Windows: _load_dll_libraries() in torch/__init__.py adds folders for DLLs, and then
// loads every DLL that it brings.
#include "base/path.h"
#include "frameworks/pathfinder.h"
#include "loader/windows.h"

// From 2.16 they may come from the `nvidia` wheels. A miss is only a warning.
static const char FOUND_BY_PATHFINDER[] =
    "libcudart libnvJitLink libnvrtc libcublas libcublasLt libcufft "
    "libcurand libcusolver libcusparse libcudnn";

static void add_if_there(const struct world *world, text_list *folders, const char *root,
                         const char *name)
{
    if (root && tree_exists(world->tree, path_join(world->arena, root, name)))
        text_list_add_once(world->arena, folders, path_join(world->arena, root, name));
}

static bool any_holds(const struct world *world, text_list folders, const char *pattern)
{
    VEC_EACH (folder, folders) {
        if (tree_glob(world->tree, *folder, pattern).count)
            return true;
    }
    return false;
}

// The folder that the variable names, or else the usual one.
static const char *installed_at(const struct world *world, const char *variable, const char *usual)
{
    const char *programs = world_path_variable(world, "ProgramFiles");
    const char *named = world_path_variable(world, variable);
    return named ? named
                 : path_join(world->arena, programs ? programs : "/C:/Program Files", usual);
}

static text_list dll_folders(const struct import *import, const char *script)
{
    const struct world *world = import->simulation->world;
    struct arena *arena = world->arena;
    const struct python *python = import->python;
    const char *prefix = python->venv ? python->venv : python->prefix;
    text_list folders = {0};
    add_if_there(world, &folders, import->build->folder, "lib");
    add_if_there(world, &folders, prefix, "Library/bin");
    add_if_there(world, &folders, python->prefix, "Library/bin");
    add_if_there(world, &folders, text_contains(script, "usebase_path") ? python->user_base : NULL,
                 "Library/bin");
    add_if_there(world, &folders, text_contains(script, "py_root_bin_path") ? prefix : NULL, "bin");
    struct version cuda = import->build->cuda;
    bool wants_toolkit = cuda.count == 2 && !any_holds(world, folders, "cudart64*.dll");
    if (!any_holds(world, folders, "nvToolsExt64_1.dll"))
        add_if_there(world, &folders,
                     installed_at(world, "NVTOOLSEXT_PATH", "NVIDIA Corporation/NvToolsExt"),
                     "bin/x64");
    if (wants_toolkit)
        add_if_there(
            world, &folders,
            installed_at(world, text_format(arena, "CUDA_PATH_V%d_%d", cuda.part[0], cuda.part[1]),
                         text_format(arena, "NVIDIA GPU Computing Toolkit/CUDA/v%s", cuda.text)),
            "bin");
    return folders;
}

static void ask_pathfinder(const struct import *import)
{
    struct loader *loader = &import->simulation->loader;
    text_list stems = text_words(loader->world->arena, FOUND_BY_PATHFINDER, " ");
    VEC_EACH (stem, stems) {
        struct loader_mark mark = loader_mark(loader);
        pathfinder_load(import, *stem, LOAD_AT_START);
        if (loader_failure_since(loader, mark))
            loader_rewind(loader, mark);
    }
    import->build->takes_any_cuda = false;
}

static bool something_is_missing(const struct loader *loader, struct loader_mark mark)
{
    for (size_t i = mark.requests; i < loader->map.requests.count; i++) {
        enum load_status status = loader->map.requests.items[i]->status;
        if (status == LOAD_MISSING || status == LOAD_UNKNOWN)
            return true;
    }
    return false;
}

void torch_load_dlls(const struct import *import)
{
    struct loader *loader = &import->simulation->loader;
    const char *script = import_read(import, "__init__.py");
    import->build->other_builds =
        "on Windows, the PyTorch on PyPI has no CUDA; those with CUDA are on PyTorch's own index";
    if (version_known(import->build->cuda) && text_contains(script, "load_nvidia_dynamic_lib") &&
        import_find_on_path(import, "cuda/pathfinder"))
        ask_pathfinder(import);
    text_list folders = dll_folders(import, script);
    VEC_EACH (folder, folders)
        loader_add_dll_folder(loader, *folder);
    text_list dlls = tree_glob(loader->world->tree, import->build->folder, "lib/*.dll");
    bool has_changed_path = false;
    VEC_EACH (dll, dlls) {
        struct loader_mark mark = loader_mark(loader);
        import_open(import, *dll, OPEN_OWN_FOLDER | OPEN_SAFE_FOLDERS);
        if (!something_is_missing(loader, mark))
            continue;
        // After error 126 it tries the standard search, with its folders first on PATH.
        loader_rewind(loader, mark);
        for (size_t i = folders.count; !has_changed_path && i--;)
            loader_extend_path(loader, folders.items[i], true);
        has_changed_path = true;
        import_open(import, *dll, OPEN_STANDARD);
    }
}

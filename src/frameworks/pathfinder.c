// The order is that of _dynamic_libs/load_nvidia_dynamic_lib.py. It does not know which CUDA its
// caller was built for, and takes the newest that it meets.
#include "frameworks/pathfinder.h"

#include "base/path.h"
#include "base/regex.h"
#include "knowledge/libraries.h"
#include "loader/windows.h"

#include <string.h>

static const struct {
    const char *stem;
    const char *needs;
} DEPENDENCIES[] = {
    {"libcublas", "libcublasLt"},
    {"libcusparse", "libnvJitLink"},
    {"libcusolver", "libnvJitLink libcusparse libcublasLt libcublas"},
};

struct hunt {
    const struct import *import;
    const struct world *world;
    const char *package;
    bool is_nvvm;
    text_list names; // newest first
};

static const char *read_source(const struct hunt *hunt, const char *path)
{
    return import_read(hunt->import,
                       hunt->package ? path_join(hunt->world->arena, hunt->package, path) : NULL);
}

// The installed catalogue says which names it knows, so a later release needs no change here.
static text_list known_names(const struct hunt *hunt, const char *stem)
{
    struct arena *arena = hunt->world->arena;
    const char *catalogue = read_source(hunt, "_dynamic_libs/descriptor_catalog.py");
    text_list names = regex_all(
        arena,
        hunt->world->system == SYSTEM_WINDOWS
            ? text_format(arena, "\"(%s(?:64)?_[\\d_]+\\.dll)\"", stem + strlen("lib"))
            : text_format(arena, "\"(%s\\.so[\\d.]*)\"", stem),
        catalogue ? catalogue : read_source(hunt, "_dynamic_libs/supported_nvidia_libs.py"));
    for (int major = 13, is_unread = !names.count; is_unread && major >= 12; major--) {
        const char *name =
            hunt->is_nvvm ? "libnvvm.so.4" : soname_in_toolkit(stem, version_make(major, -1, -1));
        if (name)
            VEC_PUSH(arena, names, import_library_name(hunt->import, name));
    }
    names = text_list_sorted(arena, names);
    text_list newest_first = {0};
    for (size_t i = names.count; i--;)
        text_list_add_once(arena, &newest_first, names.items[i]);
    return newest_first;
}

static const char *find_under(const struct hunt *hunt, const char *root, const char *folders)
{
    struct arena *arena = hunt->world->arena;
    text_list patterns = text_is_set(root) ? text_words(arena, folders, " ") : (text_list){0};
    VEC_EACH (pattern, patterns) {
        VEC_EACH (name, hunt->names) {
            text_list files = tree_glob(hunt->world->tree, world_path(hunt->world, root),
                                        path_join(arena, *pattern, *name));
            if (files.count)
                return files.items[files.count - 1];
        }
    }
    return NULL;
}

static const char *find_in_prefix(const struct hunt *hunt, const char *root)
{
    if (hunt->world->system == SYSTEM_WINDOWS)
        return find_under(hunt, root, "bin/x64 bin Library/bin/x64 Library/bin");
    return find_under(hunt, root, hunt->is_nvvm ? "nvvm/lib64" : "lib64 lib");
}

static const char *find_in_wheels(const struct hunt *hunt)
{
    const char *layouts[] = {"nvidia/cu[0-9]*/lib",
                             hunt->is_nvvm ? "nvidia/cuda_nvcc/nvvm/lib64" : "nvidia/*/lib"};
    if (hunt->world->system == SYSTEM_WINDOWS) {
        layouts[0] = "nvidia/cu[0-9]*/bin/x86_64";
        layouts[1] = "nvidia/*/bin";
    }
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        VEC_EACH (site, hunt->import->python->sites) {
            const char *path = find_under(hunt, *site, layouts[i]);
            if (path)
                return path;
        }
    }
    return NULL;
}

static const char *find_by_variable(const struct hunt *hunt)
{
    const struct world *world = hunt->world;
    const char *source = read_source(hunt, "_utils/env_vars.py");
    const char *path = world_variable(world, "CUDA_PATH");
    const char *home = world_variable(world, "CUDA_HOME");
    bool path_first = text_contains(source, "(\"CUDA_PATH\", \"CUDA_HOME\")");
    return find_in_prefix(hunt,
                          text_is_set(path) && (path_first || !text_is_set(home)) ? path : home);
}

// NVVM is on no search path, so it is looked for in the toolkit whose runtime is.
static const char *find_beside_runtime(const struct hunt *hunt)
{
    struct loader *loader = &hunt->import->simulation->loader;
    struct loader_mark mark = loader_mark(loader);
    const struct object *runtime = import_open_first(
        hunt->import, hunt->import->ctypes,
        known_names(&(struct hunt){hunt->import, hunt->world, .package = hunt->package},
                    "libcudart"),
        NULL, 0, LOAD_OPTIONAL);
    loader_rewind(loader, mark);
    return find_in_prefix(hunt, regex_first(hunt->world->arena,
                                            "\\A(.*?)(?:/targets/[^/]*)?/lib(?:64)?/[^/]*\\z",
                                            runtime ? runtime->opened_as : NULL));
}

static struct object *open_found(const struct hunt *hunt, const char *path, enum load_time when)
{
    struct arena *arena = hunt->world->arena;
    struct loader *loader = &hunt->import->simulation->loader;
    struct object *object = loader_open(
        loader, hunt->import->ctypes, path,
        OPEN_GLOBAL | (*path == '/' ? OPEN_OWN_FOLDER | OPEN_SAFE_FOLDERS : OPEN_STANDARD), when);
    if (!object || !identity_is(binary_identity(object->binary), "nvrtc") ||
        hunt->world->system == SYSTEM_WINDOWS)
        return object;
    // NVRTC 13 does not look beside itself for its builtins.
    struct version release = version_cut(binary_identity(object->binary)->version, 2);
    if (text_equal(release.text, "13.0") || !text_contains(path, "-packages/"))
        loader_try_open(loader, hunt->import->ctypes,
                        text_format(arena, "%s/libnvrtc-builtins.so.%s", path_parent(arena, path),
                                    release.text),
                        OPEN_GLOBAL, when);
    return object;
}

static struct object *find_and_load(const struct import *import, const char *stem,
                                    enum load_time when)
{
    const struct world *world = import->simulation->world;
    struct hunt hunt = {import, world, import_find_on_path(import, "cuda/pathfinder"),
                        .is_nvvm = text_equal(stem, "libnvvm")};
    hunt.names = known_names(&hunt, stem);
    import->build->takes_any_cuda = import->build->finds_wheels = true;
    for (size_t i = 0; i < COUNT_OF(DEPENDENCIES); i++) {
        text_list needs =
            text_words(world->arena,
                       text_equal(DEPENDENCIES[i].stem, stem) ? DEPENDENCIES[i].needs : NULL, " ");
        VEC_EACH (need, needs)
            pathfinder_load(import, *need, when);
    }
    VEC_EACH (name, hunt.names) {
        if (loader_find(&import->simulation->loader, *name))
            return loader_find(&import->simulation->loader, *name);
    }
    const char *path = find_in_wheels(&hunt);
    path = path ? path : find_in_prefix(&hunt, world_variable(world, "CONDA_PREFIX"));
    struct object *object = path ? NULL
                                 : import_open_first(import, import->ctypes, hunt.names, NULL,
                                                     OPEN_GLOBAL | OPEN_STANDARD, when);
    if (object)
        return object;
    path = path ? path : find_by_variable(&hunt);
    path = path || !hunt.is_nvvm ? path : find_beside_runtime(&hunt);
    const char *own = import_library_name(import, soname_in_toolkit(stem, import->build->cuda));
    path = path ? path : own ? own : hunt.names.count ? hunt.names.items[0] : NULL;
    return path ? open_found(&hunt, path, when) : NULL;
}

struct object *pathfinder_load(const struct import *import, const char *stem, enum load_time when)
{
    struct object *object = find_and_load(import, stem, when);
    // These open further DLLs by name, so their folder is added in both ways.
    if (object && text_list_has(text_words(import->simulation->world->arena,
                                           "libnvrtc libcufft libcudnn", " "),
                                stem)) {
        const char *folder = path_parent(import->simulation->world->arena, object->opened_as);
        loader_add_dll_folder(&import->simulation->loader, folder);
        loader_extend_path(&import->simulation->loader, folder, false);
    }
    return object;
}

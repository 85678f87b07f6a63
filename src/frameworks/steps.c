// The steps that recipes are written in.
#include "base/path.h"
#include "base/regex.h"
#include "frameworks/framework.h"
#include "knowledge/gpus.h"
#include "knowledge/libraries.h"
#include "loader/windows.h"
#include "world/layout.h"

const char *import_find_on_path(const struct import *import, const char *path)
{
    const struct world *world = import->simulation->world;
    VEC_EACH (entry, import->python->path) {
        if (tree_exists(world->tree, path_join(world->arena, *entry, path)))
            return path_join(world->arena, *entry, path);
    }
    return NULL;
}

const char *import_path(const struct import *import, const char *path)
{
    return path_join(import->simulation->world->arena, import->build->folder, path);
}

const char *import_read(const struct import *import, const char *path)
{
    const struct world *world = import->simulation->world;
    if (!path)
        return NULL;
    path = import_path(import, path);
    const char *text = tree_read_text(world->tree, world->arena, path);
    if (!text && tree_find(world->tree, path)->was_refused)
        simulation_give_up(
            import->simulation, path,
            text_format(world->arena, "it %s", tree_problem_text(world->tree, path)));
    return text;
}

const char *import_find(const struct import *import, const char *patterns)
{
    const struct world *world = import->simulation->world;
    text_list choices = text_words(world->arena, patterns, " ");
    VEC_EACH (pattern, choices) {
        text_list files = tree_glob(world->tree, import->build->folder, *pattern);
        if (files.count)
            return files.items[0];
    }
    return NULL;
}

struct object *import_open(const struct import *import, const char *path, unsigned flags)
{
    flags |= text_ends_with(path, ".pyd") ? import->python->module_flags : 0;
    return loader_open(&import->simulation->loader, import->ctypes, path, flags, LOAD_AT_START);
}

bool import_is_on_windows(const struct import *import)
{
    return import->simulation->world->system == SYSTEM_WINDOWS;
}

const char *import_library_name(const struct import *import, const char *soname)
{
    const struct world *world = import->simulation->world;
    return library_name_on(world->arena, world->system, soname);
}

void import_add_dll_folders(const struct import *import, const char *root, const char *patterns)
{
    text_list folders = layout_find(import->simulation->world, root, root ? patterns : NULL);
    VEC_EACH (folder, folders)
        loader_add_dll_folder(&import->simulation->loader, *folder);
}

void import_open_later(const struct import *import, struct object *caller, const char *name,
                       enum load_time when)
{
    VEC_PUSH(import->simulation->world->arena, import->simulation->later_opens,
             (struct later_open){caller, name, when});
}

struct object *import_open_first(const struct import *import, struct object *caller,
                                 text_list names, const char *reported, unsigned flags,
                                 enum load_time when)
{
    struct loader *loader = &import->simulation->loader;
    VEC_EACH (name, names) {
        if (*name && loader_try_open(loader, caller, *name, flags, when))
            return loader_find(loader, *name);
    }
    if (reported)
        loader_open(loader, caller, reported, flags, when);
    return NULL;
}

void import_lacks(const struct import *import, struct lack lack)
{
    VEC_PUSH(import->simulation->world->arena, import->build->lacks, lack);
}

void import_give_up(const struct import *import, const char *lacks)
{
    struct simulation *simulation = import->simulation;
    const char *folder = import->build->folder;
    simulation_give_up(simulation, folder,
                       tree_hides(simulation->world->tree, folder)
                           ? "it cannot be read by this user"
                           : text_format(simulation->world->arena, "it has no %s", lacks));
}

void import_presume(const struct import *import, const char *file, const char *lacks)
{
    import->build->is_presumed = true;
    simulation_give_up(import->simulation, import->build->title,
                       text_format(import->simulation->world->arena,
                                   "this release finds its libraries in a way that cudawhy does "
                                   "not know: its `%s` has no %s",
                                   file, lacks));
}

bool import_is_for_other_gpus(const struct import *import, const char *mark)
{
    struct arena *arena = import->simulation->world->arena;
    struct build *build = import->build;
    build->other_vendor = other_gpu_platform(arena, mark);
    if (build->other_vendor)
        simulation_give_up(import->simulation, build->folder,
                           text_format(arena,
                                       "this %s is built for %s, and only builds for NVIDIA's GPUs "
                                       "are judged",
                                       build->title, build->other_vendor));
    return build->other_vendor;
}

void import_read_package(const struct import *import, const char *names, const char *binary)
{
    struct build *build = import->build;
    const char *metadata = NULL;
    build->owner =
        owner_of_package(import->simulation->owners, build->folder, names, binary, &metadata);
    if (!build->release && version_known(build->owner.version))
        build->release =
            text_format(import->simulation->world->arena, "%s", build->owner.version.text);
    build->version = version_parse(build->release);
    build->requirements =
        requirements_in(import->simulation->world->arena, import_read(import, metadata));
}

void import_offer_cudnn(const struct import *import, struct version version, const char *from)
{
    struct build *build = import->build;
    bool refines = build->cudnn.count < 2 && version.count > build->cudnn.count &&
                   !version_differs(version, build->cudnn);
    if (refines) {
        build->cudnn = version_cut(version, 3);
        build->cudnn_from = from;
    }
}

void import_offer_known_builds(const struct import *import)
{
    struct build *build = import->build;
    if (build->cudnn.count < 2)
        import_offer_cudnn(import,
                           conda_dependency(import->simulation->owners, &build->owner, "cudnn"),
                           "its conda package");
    // A snapshot or a vendor's own build, such as 2.1.0a0+32f93b1, is not the release in the table.
    bool is_release = regex_first(import->simulation->world->arena,
                                  "\\A([\\d.]+)(?:\\.post\\d+)?(?:\\+cu\\d+)?\\z", build->release);
    const struct framework_builds_row *row =
        is_release ? framework_build_find(build->module, build->version, build->cuda,
                                          import_is_on_windows(import))
                   : NULL;
    if (!row)
        return;
    if (!version_known(build->cuda) && text_equal(build->module, "tensorflow") &&
        !build->owner.prefix)
        build->cuda = version_parse(row->cuda);
    if (build->cudnn.count < 2) {
        import_offer_cudnn(import, version_parse(row->cudnn), "the table of its releases");
        build->cudnn_is_doubtful = !table_confirms(row->source, "cudnn") ||
                                   (import->simulation->world->system != SYSTEM_LINUX &&
                                    !text_contains(row->variant, "Windows"));
    }
}

const char *import_links(const struct import *import, struct object *object, const char *start)
{
    object_list closure =
        object ? object_closure(import->simulation->world->arena, object) : (object_list){0};
    VEC_EACH (user, closure) {
        VEC_EACH (name, (*user)->header->needed) {
            if (library_name_starts(*name, start))
                return *name;
        }
    }
    return NULL;
}

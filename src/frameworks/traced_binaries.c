// The binaries that a package's code is seen to load.
#include "base/path.h"
#include "frameworks/features.h"
#include "frameworks/package_binaries.h"
#include "frameworks/pathfinder.h"
#include "frameworks/traced.h"

// As pylibcudf's modules do, it needs a library that another package has opened for it.
static bool links_kernels(const struct import *import, const char *path)
{
    struct binary *binary = binary_at(import->simulation->world->tree, path);
    text_list needed = binary ? binary_header(binary)->needed : (text_list){0};
    VEC_EACH (name, needed) {
        const struct object *object = loader_find(&import->simulation->loader, *name);
        if (object && object->when == LOAD_OPTIONAL && binary_has_device_code(object->binary))
            return true;
    }
    return false;
}

struct traced read_trace(const struct import *import, const struct package *package)
{
    const struct world *world = import->simulation->world;
    const struct reach *reach = import->reach;
    struct traced traced = {.is_caught = true};
    bool may_open = false;
    VEC_EACH (load, reach->loads) {
        bool is_open = (*load)->kind == EVENT_OPEN;
        may_open |= is_open;
        traced.opens |= is_open && load_is_sure(reach, *load);
        traced.is_caught &= !is_open || (*load)->is_caught;
        traced.has_extension |= (*load)->kind == EVENT_EXTENSION;
    }
    VEC_EACH (file, package->binaries) {
        bool is_named = false;
        bool is_sure = false;
        bool is_caught = true;
        VEC_EACH (load, reach->loads) {
            bool is_imported =
                (*load)->kind == EVENT_EXTENSION && text_equal((*load)->name, file->path);
            is_sure |= is_imported && load_is_sure(reach, *load);
            is_caught &= !is_imported || (*load)->is_caught;
            is_named |= is_imported || (may_open && (*load)->kind == EVENT_LIBRARY_NAME &&
                                        string_names_binary((*load)->name, file->path));
        }
        if (!is_named ||
            !(telling_binary(world, file->path) ||
              (is_sure && links_kernels(import, file->path))) ||
            !is_for_this_python(import, file->path) || feature_covers(package->name, file->path))
            continue;
        traced.is_caught &= is_caught;
        binary_list *list = is_sure ? &traced.sure : &traced.possible;
        VEC_PUSH(world->arena, *list, *file);
        map_put(world->arena, &traced.named, file->path, file);
    }
    doubt_if_too_many(import, traced.sure);
    doubt_if_too_many(import, traced.possible);
    keep_largest(&traced.sure);
    keep_largest(&traced.possible);
    return traced;
}

static void open_nvidia_libraries(const struct import *import)
{
    VEC_EACH (load, import->reach->loads) {
        if ((*load)->kind == EVENT_NVIDIA_LIBRARY && import_find_on_path(import, "cuda/pathfinder"))
            pathfinder_load(import, (*load)->name,
                            load_is_sure(import->reach, *load) ? LOAD_AT_START : LOAD_OPTIONAL);
    }
}

// Without a program, any module of a package that the user has named may come to be imported.
static void note_the_rest(const struct import *import, const struct package *package,
                          struct traced traced)
{
    struct simulation *simulation = import->simulation;
    struct arena *arena = simulation->world->arena;
    struct map loaded = {0};
    VEC_EACH (object, simulation->loader.map.objects)
        map_put(arena, &loaded, (*object)->opened_as, *object);
    binary_list rest = {0};
    VEC_EACH (file, package->binaries) {
        if (!map_get(&loaded, file->path) && !map_get(&traced.named, file->path) &&
            !loader_find(&simulation->loader, path_name(file->path)) &&
            telling_binary(simulation->world, file->path) &&
            is_for_this_python(import, file->path) && !feature_covers(package->name, file->path))
            VEC_PUSH(arena, rest, *file);
    }
    if (rest.count)
        simulation_doubt(
            simulation, package->name,
            text_format(arena, "its import does not load `%s`%s", path_name(rest.items[0].path),
                        rest.count > 1
                            ? text_format(arena, " and %zu more of its binaries", rest.count - 1)
                            : ""));
    keep_largest(&rest);
    struct loader_mark mark = loader_mark(&simulation->loader);
    VEC_EACH (file, rest) {
        if (!import->program && is_extension_module(arena, file->path))
            open_others(import, (binary_list){file, 1, 1});
    }
    loader_rewind(&simulation->loader, mark);
}

// Returns whether that settles what the package loads.
bool open_traced(const struct import *import, const struct package *package, struct traced traced)
{
    bool is_needed = import->reach->is_direct ||
                     (traced.opens && general_is_of_interest(import->simulation->world, package));
    open_nvidia_libraries(import);
    if (!traced.sure.count && !traced.possible.count && is_needed)
        return false;
    import->build->loads_nothing_surely = !traced.sure.count;
    VEC_EACH (file, traced.sure)
        general_open_main(import, file->path);
    if (!traced.sure.count && is_needed)
        open_one_of(import, package, traced.possible, traced.is_caught);
    else
        open_others(import, traced.possible);
    if (import->reach->is_direct)
        note_the_rest(import, package, traced);
    return true;
}

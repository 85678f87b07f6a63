#include "survey/inventory.h"

#include "base/path.h"
#include "base/windows_path.h"
#include "examine/toolchain.h"
#include "knowledge/libraries.h"
#include "loader/glibc/ldconfig.h"
#include "loader/loader.h"
#include "process/labels.h"
#include "process/siblings.h"
#include "survey/removal.h"

#include <string.h>

struct taking {
    const struct world *world;
    uint16_t machine;
    struct map seen;
};

// By its name alone. Libraries for Windows and macOS count, since people copy them here.
static const struct components_row *component_named(struct arena *arena, const char *name)
{
    if (library_is_named_for(SYSTEM_WINDOWS, name))
        return component_for_stem(library_stem(arena, name));
    if (!may_be_nvidias(name) && !text_starts_with(name, "libnpp"))
        return NULL;
    return text_contains(name, ".so") || text_ends_with(name, ".dylib")
               ? component_for_stem(library_stem(arena, name))
               : NULL;
}

static void flag(struct item *item, const char *code, const char *problem)
{
    item->flag = code;
    item->problem = problem;
}

static void read_library(const struct taking *taking, struct binary *binary, struct item *item)
{
    const struct world *world = taking->world;
    const struct executable *header = binary_header(binary);
    const struct identity *identity = binary_identity(binary);
    const char *problem = executable_problem_on(header, world->system);
    bool is_foreign = executable_is_foreign(header, world->system, taking->machine);
    if (problem)
        flag(item, is_foreign ? "wrong-platform" : "damaged",
             text_format(world->arena, "is %s", problem));
    else if (is_foreign)
        flag(item, "wrong-platform",
             text_format(world->arena, "is for %s", processor_name(header->machine)));
    if (!identity->component)
        return;
    item->component = identity->component->component;
    item->title = identity->component->title;
    item->is_part = identity->cudnn_part;
    item->is_stub = identity->is_stub || text_contains(item->path, "/stubs/");
    item->is_compat = identity_is(identity, "driver") && text_contains(item->path, "compat/");
    struct version sibling =
        identity->only_soname ? sibling_version(world, item->path, identity) : (struct version){0};
    item->version = version_known(sibling) ? sibling : identity->version;
    if (world->system == SYSTEM_MACOS && identity_is(identity, "driver") && !item->flag)
        item->version = world->host.module;
    struct version named = library_name_version(path_name(item->path));
    if (!item->flag && !item->is_stub && named.count >= 3 &&
        version_differs(version_cut(named, 3), item->version) &&
        table_has(identity->component->getter))
        flag(item, "misleading-label",
             text_format(world->arena, "is named %s, and is %s", named.text, item->version.text));
}

static bool is_nvcc(const char *name)
{
    return text_equal(name, "nvcc") || text_equal(name, "nvcc.exe");
}

// Returns whether the name is one of those that are listed.
static bool read_item(const struct taking *taking, const char *path, struct item *item)
{
    const struct world *world = taking->world;
    const char *name = path_name(path);
    const struct components_row *row = component_named(world->arena, name);
    if (row)
        *item = (struct item){.component = row->component, .title = row->title};
    else if (is_nvcc(name))
        *item = (struct item){
            .component = "nvcc", .title = "nvcc", .version = nvcc_version(world, path)};
    else if (text_equal(name, "cuda.h"))
        *item = (struct item){
            .component = "cuda-header", .title = name, .version = cuda_header_version(world, path)};
    else
        *item = (struct item){.component = "cudnn-header",
                              .title = "cudnn.h",
                              .version = cudnn_header_version(world, path)};
    struct node *file = tree_find(world->tree, path);
    struct binary *binary = binary_of(world->tree, file);
    item->path = binary ? file->path : path;
    if (!binary)
        flag(item,
             file->presence == PRESENT || file->presence == UNREADABLE ? "damaged"
                                                                       : "dangling-link",
             tree_problem_text(world->tree, path));
    else
        item->size = binary_header(binary)->source->size;
    if (binary && row)
        read_library(taking, binary, item);
    // From cuDNN 8 the version has a header of its own, and other projects have a cuda.h too.
    return !tree_is_folder(world->tree, path) &&
           (!binary || !text_ends_with(name, ".h") || version_known(item->version));
}

static bool is_of_interest(struct arena *arena, const char *name)
{
    return is_nvcc(name) || text_equal(name, "cuda.h") || text_equal(name, "cudnn.h") ||
           text_equal(name, "cudnn_version.h") || component_named(arena, name);
}

static void read_folder(struct taking *taking, const char *folder,
                        struct installation *installation)
{
    const struct world *world = taking->world;
    text_list names = {0};
    text_list all = tree_list(world->tree, folder);
    VEC_EACH (name, all) {
        // The toolkit for Windows has a 32-bit runtime too, which nothing here loads.
        if (is_of_interest(world->arena, *name) && !text_contains(*name, "32_"))
            VEC_PUSH(world->arena, names, *name);
    }
    names = text_list_sorted(world->arena, names);
    VEC_EACH (name, names) {
        const char *path = path_join(world->arena, folder, *name);
        const char *key =
            tree_exists(world->tree, path) ? tree_find(world->tree, path)->path : path;
        struct item item;
        if (!map_get(&taking->seen, key) && read_item(taking, path, &item) &&
            !tree_read_error_at(world->tree, path)) {
            find_item_owner(world, installation->root, &item);
            VEC_PUSH(world->arena, installation->items, item);
        }
        map_put(world->arena, &taking->seen, key, taking);
    }
}

// A header belongs to the libraries in the `lib` beside its `include`.
static void check_header(struct arena *arena, const struct installation *installation,
                         struct item *header)
{
    const char *component = text_equal(header->component, "cudnn-header") ? "cudnn" : "cudart";
    const char *include = strstr(header->path, "/include/");
    const char *start =
        include ? text_format(arena, "%.*s/%s", (int)(include - header->path), header->path,
                              windows_path_has_drive(header->path) ? "bin" : "lib")
                : NULL;
    const struct item *other = NULL;
    VEC_EACH (item, installation->items) {
        if (!start || !text_starts_with(item->path, start) ||
            text_contains(item->path + strlen(start), "-packages/") ||
            !text_equal(item->component, component) || item->is_part || item->flag ||
            !version_known(item->version))
            continue;
        if (!version_differs(item->version, header->version))
            return;
        other = item;
    }
    if (other)
        flag(header, "misleading-label",
             text_format(arena, "says %s, but `%s` is %s", header->version.text, other->path,
                         other->version.text));
}

static void mark_users(struct arena *arena, const struct examination *user, struct item *item)
{
    VEC_EACH (process, user->processes) {
        VEC_EACH (library, process->libraries) {
            if (text_equal(library->path, item->path) && library_is_loaded(library) &&
                !(library->build && library->build->is_implied))
                text_list_add_once(arena, &item->used_by, process->id);
        }
    }
}

const char *find_installed(const struct world *world, text_list named, struct progress *progress,
                           struct inventory *inventory)
{
    *inventory = (struct inventory){0};
    place_list places = {0};
    const char *error = find_places(world, named, progress, &places);
    if (error)
        return error;
    struct taking taking = {world, .machine = loader_native_machine(world)};
    VEC_EACH (place, places) {
        struct installation installation = {place->root, .kind = place->kind};
        VEC_EACH (folder, place->folders) {
            progress->tell(progress, *folder);
            if (tree_hides(world->tree, *folder) && !tree_read_error_at(world->tree, *folder))
                doubt_add(world->arena, &inventory->unchecked, *folder,
                          "it cannot be read by this user");
            read_folder(&taking, *folder, &installation);
        }
        VEC_EACH (item, installation.items) {
            if (text_ends_with(item->component, "-header") && !item->flag)
                check_header(world->arena, &installation, item);
        }
        if (installation.items.count)
            VEC_PUSH(world->arena, inventory->installations, installation);
    }
    return NULL;
}

const char *take_inventory(const struct world *world, text_list named, struct progress *progress,
                           struct inventory *inventory)
{
    const char *error = find_installed(world, named, progress, inventory);
    if (error)
        return error;
    struct examination *user = ARENA_NEW(world->arena, struct examination);
    const char *only = named.count == 1 ? world_path(world, named.items[0]) : NULL;
    examine(
        world,
        &(struct question){only && environment_kind(world, only) ? only : NULL, .is_what_if = true},
        user);
    if (user->refusal)
        doubt_add(world->arena, &inventory->unchecked, "what is in use", user->refusal);
    inventory->user = user;
    VEC_EACH (installation, inventory->installations) {
        VEC_EACH (item, installation->items)
            mark_users(world->arena, user, item);
        find_removals(world, installation);
    }
    return NULL;
}

#include "base/path.h"
#include "loader/kind.h"

#include <inttypes.h>
#include <string.h>

// Many libraries and long search paths multiply, here as in the real loader.
enum { MAX_PLACES = 500000 };

// Windows ignores case, and adds ".dll" to a name that has no ending.
static const char *key_of(const struct loader *loader, const char *name)
{
    struct arena *arena = loader->world->arena;
    if (loader->world->system != SYSTEM_WINDOWS)
        return name;
    return text_lowercase(arena,
                          strchr(path_name(name), '.') ? name : text_format(arena, "%s.dll", name));
}

struct object *loader_find(const struct loader *loader, const char *name)
{
    struct object *object = map_get(&loader->names, key_of(loader, name));
    return object && !object->was_unloaded ? object : NULL;
}

static void add_name(struct loader *loader, struct object *object, const char *name)
{
    if (name && !loader_find(loader, name))
        map_put(loader->world->arena, &loader->names, key_of(loader, name), object);
}

static const char *inode_of(const struct loader *loader, const struct node *file)
{
    return text_format(loader->world->arena, "%" PRIx64 " %" PRIx64, file->device, file->inode);
}

static struct object *find_same_file(const struct loader *loader, const char *inode)
{
    struct object *object = map_get(&loader->files, inode);
    return object && object != loader->program && !object->was_unloaded ? object : NULL;
}

struct object *loader_add_object(struct loader *loader, const char *opened_as, struct node *file,
                                 enum load_time when)
{
    const struct world *world = loader->world;
    struct object *object = ARENA_NEW(world->arena, struct object);
    *object = (struct object){.opened_as = opened_as, .file = file, .origin = object, .when = when};
    object->binary = binary_of(world->tree, file);
    object->header = binary_header(object->binary);
    VEC_PUSH(world->arena, loader->map.objects, object);
    const char *inode = inode_of(loader, file);
    if (!find_same_file(loader, inode))
        map_put(world->arena, &loader->files, inode, object);
    add_name(loader, object, opened_as);
    // Windows knows a loaded DLL by its file's name, wherever it came from.
    add_name(loader, object,
             world->system == SYSTEM_WINDOWS ? path_name(opened_as) : object->header->soname);
    return object;
}

// A place that a snapshot does not record may hold the very file.
static void search(struct loader *loader, struct request *request)
{
    size_t earlier_gaps = tree_gaps(loader->world->tree).count;
    loader->kind->search(loader, request);
    loader->places += request->reach.count ? request->reach.count : request->attempts.count;
    if (loader->places > MAX_PLACES)
        loader->passed_limit =
            text_format(loader->world->arena, "%d places to search for libraries", MAX_PLACES);
    if (tree_gaps(loader->world->tree).count == earlier_gaps)
        return;
    request->status = LOAD_UNKNOWN;
    request->found_by = FOUND_NOWHERE;
    request->opened_as = request->problem = NULL;
    request->file = NULL;
}

static void set_parent(struct object *object, struct object *parent)
{
    object->parent = parent;
    object->origin = parent->origin;
    object->heeded = parent->rpath.count ? parent : parent->heeded;
}

struct object *loader_map(struct loader *loader, struct request wanted)
{
    struct arena *arena = loader->world->arena;
    struct object *object = loader_find(loader, wanted.name);
    const struct request *earlier = map_get(&loader->misses, key_of(loader, wanted.name));
    if (object || loader->passed_limit ||
        (earlier && (!wanted.by_dlopen || earlier->status >= LOAD_ASSUMED)))
        return object;

    struct request *request = ARENA_NEW(arena, struct request);
    *request = wanted;
    request->phase = loader->phase;
    search(loader, request);
    if (loader->hook.revise)
        loader->hook.revise(&loader->hook, loader, request);
    bool usable = request->file && request->status != LOAD_UNUSABLE;
    object = usable ? find_same_file(loader, inode_of(loader, request->file)) : NULL;
    if (!object)
        VEC_PUSH(arena, loader->map.requests, request);
    if (!object && usable) {
        object = request->object =
            loader_add_object(loader, request->opened_as, request->file, request->when);
        object->phase = request->phase;
        if (!request->by_dlopen)
            set_parent(object, request->requester);
        object->is_systems = request->is_systems;
        if (loader->kind->adopt)
            loader->kind->adopt(loader, object);
    }
    // What such a name stands for depends on who asks.
    if (object && !text_starts_with(request->name, "@loader_path"))
        add_name(loader, object, request->name);
    if (!object && (request->status >= LOAD_ASSUMED ||
                    !(request->is_preload || request->by_dlopen || request->is_dispensable ||
                      request->when == LOAD_OPTIONAL)))
        map_put(arena, &loader->misses, key_of(loader, request->name), request);
    return object;
}

struct object *loader_map_need(struct loader *loader, struct request wanted)
{
    struct object *need = loader_map(loader, wanted);
    const struct request *miss =
        need ? NULL : map_get(&loader->misses, key_of(loader, wanted.name));
    if (need)
        VEC_PUSH(loader->world->arena, wanted.requester->needs, need);
    else if (miss && miss->is_drivers && miss->status >= LOAD_ASSUMED)
        wanted.requester->lacks_driver = true;
    else if (!wanted.is_dispensable && !(miss && miss->is_systems))
        wanted.requester->lacks_a_need = true;
    return need;
}

static struct candidate judge(const struct loader *loader, const char *path)
{
    struct tree *tree = loader->world->tree;
    struct node *file = tree_find(tree, path);
    struct binary *binary = binary_of(tree, file);
    if (binary)
        return loader->kind->judge(loader, binary_header(binary));
    if (file->presence == PRESENT && file->kind != NODE_FILE && loader->kind->stops_at_folder)
        return (struct candidate){CANDIDATE_FATAL, tree_problem_text(tree, path)};
    bool something_is_there = file->presence == UNREADABLE || file->presence == UNRECORDED ||
                              tree_find_link(tree, path)->presence == PRESENT;
    return (struct candidate){CANDIDATE_SKIPPED,
                              something_is_there ? tree_problem_text(tree, path) : NULL};
}

const char *loader_objection(const struct loader *loader, const char *path)
{
    return judge(loader, path).problem;
}

bool loader_try_file(const struct loader *loader, struct request *request, const char *path,
                     enum found_by step)
{
    const struct world *world = loader->world;
    struct candidate candidate = judge(loader, path);
    struct binary *refused = candidate.problem ? binary_at(world->tree, path) : NULL;
    VEC_PUSH(world->arena, request->attempts,
             (struct attempt){path, step, candidate.problem,
                              refused && executable_is_foreign(binary_header(refused),
                                                               world->system, loader->machine)});
    if (candidate.verdict == CANDIDATE_SKIPPED)
        return false;
    request->opened_as = path;
    request->file = tree_find(world->tree, path);
    request->found_by = request->is_preload ? FOUND_BY_PRELOAD : step;
    request->problem = candidate.problem;
    request->status = request->problem ? LOAD_UNUSABLE : LOAD_FOUND;
    return true;
}

uint16_t loader_native_machine(const struct world *world)
{
    const char *native = world->system == SYSTEM_LINUX ? loader_of_tree(world->tree) : NULL;
    return native ? binary_header(binary_at(world->tree, native))->machine : 0;
}

struct object *loader_start(struct loader *loader, const struct world *world,
                            struct search_hook hook, const char *path)
{
    static const struct loader_kind *const kinds[] = {[SYSTEM_LINUX] = &GLIBC_LOADER,
                                                      [SYSTEM_WINDOWS] = &WINDOWS_LOADER,
                                                      [SYSTEM_MACOS] = &MACOS_LOADER};
    struct node *file = tree_find(world->tree, path);
    const struct executable *header = binary_header(binary_of(world->tree, file));
    *loader = (struct loader){world, kinds[world->system], hook,
                              .machine = header->machine == MACHINE_AARCH64 ? MACHINE_AARCH64
                                                                            : MACHINE_X86_64};
    bool is_program = header->is_program || (header->elf.interpreter && !header->soname);
    // A program's own folder is the one that it is in once symlinks are resolved.
    struct object *root =
        loader_add_object(loader, is_program ? file->path : path, file, LOAD_AT_START);
    loader->program = is_program ? root : NULL;
    loader->kind->start(loader, root);
    return root;
}

struct object *loader_open(struct loader *loader, struct object *caller, const char *name,
                           unsigned flags, enum load_time when)
{
    size_t first_object = loader->map.objects.count;
    loader->flags = flags & ~(OPEN_GLOBAL | OPEN_LAZY) ? flags : flags | caller->usual_flags;
    loader->dlls.own_folder = name[0] == '/' ? path_parent(loader->world->arena, name) : NULL;
    struct object *object =
        loader_map(loader, (struct request){name, caller, .when = when, .by_dlopen = true});
    loader->kind->complete(loader, object, first_object);
    return object;
}

bool loader_try_open(struct loader *loader, struct object *caller, const char *name, unsigned flags,
                     enum load_time when)
{
    struct loader_mark mark = loader_mark(loader);
    struct object *object = loader_open(loader, caller, name, flags & ~OPEN_GLOBAL, when);
    if (loader_failure_since(loader, mark)) {
        loader_rewind(loader, mark);
        return false;
    }
    loader->flags = flags;
    if (object && (flags & OPEN_GLOBAL))
        loader->kind->complete(loader, object, loader->map.objects.count);
    return true;
}

struct loader_mark loader_mark(const struct loader *loader)
{
    const struct load_map *map = &loader->map;
    return (struct loader_mark){map->objects.count, map->requests.count, map->link_faults.count};
}

const char *loader_failure_since(const struct loader *loader, struct loader_mark mark)
{
    const struct load_map *map = &loader->map;
    for (size_t i = mark.requests; i < map->requests.count; i++) {
        const struct request *request = map->requests.items[i];
        bool may_be_absent = request->is_preload || request->is_dispensable;
        if (!may_be_absent && (request->status == LOAD_MISSING || request->status == LOAD_UNUSABLE))
            return request->name;
    }
    for (size_t i = mark.link_faults; i < map->link_faults.count; i++) {
        if (map->link_faults.items[i].fails_at_load)
            return map->link_faults.items[i].user->opened_as;
    }
    return NULL;
}

void loader_rewind(struct loader *loader, struct loader_mark mark)
{
    struct load_map *map = &loader->map;
    while (map->objects.count > mark.objects)
        map->objects.items[--map->objects.count]->was_unloaded = true;
    while (map->requests.count > mark.requests) {
        const struct request *request = map->requests.items[--map->requests.count];
        if (map_get(&loader->misses, key_of(loader, request->name)) == request)
            map_put(loader->world->arena, &loader->misses, key_of(loader, request->name), NULL);
    }
    map->link_faults.count = mark.link_faults;
}

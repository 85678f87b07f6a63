#include "loader/glibc.h"

#include "base/path.h"
#include "base/regex.h"
#include "loader/linking.h"
#include "loader/search.h"
#include "loader/search_path.h"

// What a loader is taken to be where the tree has none to read.
static const struct platform {
    uint16_t machine;
    const char *interpreter;
    const char *default_folders;
} PLATFORMS[] = {
    {ELF_MACHINE_X86_64, "/lib64/ld-linux-x86-64.so.2",
     "/lib/x86_64-linux-gnu:/usr/lib/x86_64-linux-gnu:/lib64:/usr/lib64:/lib:/usr/lib"},
    {ELF_MACHINE_AARCH64, "/lib/ld-linux-aarch64.so.1",
     "/lib/aarch64-linux-gnu:/usr/lib/aarch64-linux-gnu:/lib64:/usr/lib64:/lib:/usr/lib"},
};

struct object *loader_find(const struct loader *loader, const char *name)
{
    struct object *object = map_get(&loader->names, name);
    return object && !object->was_unloaded ? object : NULL;
}

static void add_name(struct loader *loader, struct object *object, const char *name)
{
    if (name && !loader_find(loader, name))
        map_put(loader->world->arena, &loader->names, name, object);
}

static struct object *add_object(struct loader *loader, const char *opened_as, struct node *file,
                                 enum load_time when)
{
    const struct world *world = loader->world;
    struct object *object = ARENA_NEW(world->arena, struct object);
    *object = (struct object){.opened_as = opened_as, .file = file, .when = when};
    object->binary = binary_of(world->tree, file);
    object->elf = binary_header(object->binary);
    VEC_PUSH(world->arena, loader->map.objects, object);
    add_name(loader, object, opened_as);
    add_name(loader, object, object->elf->soname);
    if (object->elf->has_audit_modules)
        doubt_add(world->arena, &loader->map.doubts, file->path,
                  "it names audit modules, which may change any search");
    return object;
}

static void read_search_paths(struct loader *loader, struct object *object)
{
    object->rpath = search_path_parse(loader, object, object->elf->rpath, ":");
    object->runpath = search_path_parse(loader, object, object->elf->runpath, ":");
}

static struct object *find_same_file(const struct loader *loader, const struct node *file)
{
    VEC_EACH (object, loader->map.objects) {
        if (*object != loader->program && (*object)->file->inode == file->inode &&
            (*object)->file->device == file->device)
            return *object;
    }
    return NULL;
}

// Resolves one name, and maps the file without its dependencies (_dl_map_object).
static struct object *map_object(struct loader *loader, struct request wanted)
{
    struct arena *arena = loader->world->arena;
    struct object *object = loader_find(loader, wanted.name);
    const struct request *earlier = map_get(&loader->misses, wanted.name);
    if (object || (earlier && (!wanted.by_dlopen || earlier->status >= LOAD_ASSUMED)))
        return object;

    struct request *request = ARENA_NEW(arena, struct request);
    *request = wanted;
    request->phase = loader->phase;
    search_for(loader, request);
    if (loader->hook.revise)
        loader->hook.revise(&loader->hook, loader, request);
    bool usable = request->file && request->status != LOAD_UNUSABLE;
    object = usable ? find_same_file(loader, request->file) : NULL;
    if (!object)
        VEC_PUSH(arena, loader->map.requests, request);
    if (!object && usable) {
        object = request->object =
            add_object(loader, request->opened_as, request->file, request->when);
        object->phase = request->phase;
        object->parent = request->by_dlopen ? NULL : request->requester;
        read_search_paths(loader, object);
    }
    if (object)
        add_name(loader, object, request->name);
    else if (request->status >= LOAD_ASSUMED ||
             !(request->is_preload || request->by_dlopen || request->when == LOAD_OPTIONAL))
        map_put(arena, &loader->misses, request->name, request);
    return object;
}

// Breadth first, since new objects join the end of the list that is being walked.
static void map_dependencies(struct loader *loader, size_t first_object)
{
    for (size_t i = first_object; i < loader->map.objects.count; i++) {
        struct object *user = loader->map.objects.items[i];
        VEC_EACH (name, user->elf->needed) {
            const char *expanded = search_path_expand(loader, user, *name);
            struct object *need = map_object(
                loader, (struct request){expanded ? expanded : *name, user, .when = user->when});
            if (need)
                VEC_PUSH(loader->world->arena, user->needs, need);
            user->lacks_a_need |= !need;
        }
    }
}

static void map_preloads(struct loader *loader, struct object *root)
{
    const struct world *world = loader->world;
    struct arena *arena = world->arena;
    text_list names =
        text_words(arena, loader->is_secure ? NULL : world_variable(world, "LD_PRELOAD"), " :");
    text_list lines =
        regex_all(arena, "^([^#\\n]+)", tree_read_text(world->tree, arena, "/etc/ld.so.preload"));
    text_list listed = text_words(arena, text_join(arena, lines, " "), " \t:");
    VEC_EACH (name, listed)
        VEC_PUSH(arena, names, *name);
    VEC_EACH (name, names) {
        // The loader prints an error for a preload that fails, and goes on.
        struct object *object = map_object(
            loader, (struct request){*name, root, .when = LOAD_AT_START, .is_preload = true});
        if (object)
            VEC_PUSH(arena, root->needs, object);
    }
}

static const struct platform *platform_of(uint16_t machine)
{
    return &PLATFORMS[machine == PLATFORMS[1].machine];
}

const char *loader_of_tree(struct tree *tree)
{
    for (size_t i = 0; i < COUNT_OF(PLATFORMS); i++) {
        if (binary_at(tree, PLATFORMS[i].interpreter))
            return PLATFORMS[i].interpreter;
    }
    return NULL;
}

static void map_interpreter(struct loader *loader, struct object *root)
{
    const struct world *world = loader->world;
    const char *named = loader->program ? root->elf->interpreter : NULL;
    struct request *request = ARENA_NEW(world->arena, struct request);
    *request = (struct request){.name = named ? named : platform_of(loader->machine)->interpreter,
                                .requester = root};
    search_for(loader, request);
    if (request->status == LOAD_FOUND && loader->program && !named) {
        // A static program has no loader of its own, yet its dlopen() searches as the system's
        // does.
        loader->build = *binary_ld_so_build(binary_of(world->tree, request->file));
    } else if (request->status == LOAD_FOUND) {
        request->object = request->file == root->file ? root
                                                      : add_object(loader, request->opened_as,
                                                                   request->file, LOAD_AT_START);
        loader->build = *binary_ld_so_build(request->object->binary);
        VEC_PUSH(world->arena, root->needs, request->object);
    } else if (named) {
        map_put(world->arena, &loader->misses, path_name(named), request);
    }
    if (named || request->object)
        VEC_PUSH(world->arena, loader->map.requests, request);
    if (!loader->build.default_folders.count) {
        loader->build.default_folders =
            text_words(world->arena, platform_of(loader->machine)->default_folders, ":");
        loader->build.cache_path = "/etc/ld.so.cache";
    }
}

static void note_what_changes_the_search(struct loader *loader, const struct object *root)
{
    const struct world *world = loader->world;
    if (loader->is_secure)
        doubt_add(world->arena, &loader->map.doubts, root->file->path,
                  "it is set-user-ID or set-group-ID, so the loader ignores LD_LIBRARY_PATH and "
                  "LD_PRELOAD");
    else if (text_is_set(world_variable(world, "LD_AUDIT")))
        doubt_add(world->arena, &loader->map.doubts, "LD_AUDIT",
                  "an audit module may change any search");
}

struct object *loader_start(struct loader *loader, const struct world *world,
                            struct search_hook hook, const char *path)
{
    struct node *file = tree_find(world->tree, path);
    const struct elf *elf = binary_header(binary_of(world->tree, file));
    *loader = (struct loader){
        .world = world, .hook = hook, .machine = platform_of(elf->machine)->machine};
    bool is_program = elf->is_program || (elf->interpreter && !elf->soname);
    // A program's $ORIGIN comes from /proc/self/exe, in which symlinks are resolved.
    struct object *root = add_object(loader, is_program ? file->path : path, file, LOAD_AT_START);
    loader->program = is_program ? root : NULL;
    loader->is_secure = is_program && file->raises_privileges;

    note_what_changes_the_search(loader, root);
    map_interpreter(loader, root);
    read_search_paths(loader, root);
    const char *library_path = loader->is_secure ? NULL : world_variable(world, "LD_LIBRARY_PATH");
    loader->library_path = search_path_parse(loader, root, library_path, ":;");
    loader->default_path = search_path_parse(
        loader, root, text_join(world->arena, loader->build.default_folders, ":"), ":");
    if (is_program && !elf->interpreter)
        return root;
    map_preloads(loader, root);
    map_dependencies(loader, 0);
    link_objects(loader, root, 0, OPEN_GLOBAL | OPEN_LAZY);
    return root;
}

struct object *loader_open(struct loader *loader, struct object *caller, const char *name,
                           unsigned flags, enum load_time when)
{
    size_t first_object = loader->map.objects.count;
    struct object *object =
        map_object(loader, (struct request){name, caller, .when = when, .by_dlopen = true});
    map_dependencies(loader, first_object);
    if (object)
        link_objects(loader, object, first_object, flags);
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
    if (object && (flags & OPEN_GLOBAL))
        link_objects(loader, object, loader->map.objects.count, flags);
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
        if (!request->is_preload &&
            (request->status == LOAD_MISSING || request->status == LOAD_UNUSABLE))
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
        if (map_get(&loader->misses, request->name) == request)
            map_put(loader->world->arena, &loader->misses, request->name, NULL);
    }
    map->link_faults.count = mark.link_faults;
}

// macOS's loader as it was in 10.13, the last release with CUDA (dyld-551.4: dyld.cpp and
// ImageLoader.cpp). Symbols are not checked.
#include "base/path.h"
#include "knowledge/libraries.h"
#include "loader/kind.h"

#include <string.h>

enum { MAX_DEPTH = 256 };

static const char RPATH[] = "@rpath/";

static const char *expand(const struct loader *loader, const struct object *owner, const char *path)
{
    const struct world *world = loader->world;
    const struct object *program = loader->map.objects.items[0];
    const struct {
        const char *token;
        const struct object *object;
    } tokens[] = {{"@loader_path", owner}, {"@executable_path", program}};
    for (size_t i = 0; i < COUNT_OF(tokens); i++) {
        const char *rest =
            text_starts_with(path, tokens[i].token) ? path + strlen(tokens[i].token) : "x";
        if (*rest == '/' || !*rest)
            return text_format(world->arena, "%s%s",
                               path_parent(world->arena, tokens[i].object->file->path), rest);
    }
    return world_path(world, path);
}

static struct candidate judge(const struct loader *loader, const struct executable *file)
{
    const char *problem = executable_problem_on(file, SYSTEM_MACOS);
    if (!problem && file->machine != loader->machine)
        problem = text_format(loader->world->arena, "for %s", processor_name(file->machine));
    else if (!problem && file->is_program)
        problem = "not a shared library";
    // dyld keeps such an error for its message, and goes on.
    return problem ? (struct candidate){CANDIDATE_SKIPPED,
                                        text_format(loader->world->arena, "is %s", problem)}
                   : (struct candidate){CANDIDATE_LOADS, NULL};
}

// Goes on after a file is found, so that the request's reach is whole.
static void try_folders(const struct loader *loader, struct request *request, search_path folders,
                        const char *name, enum found_by step)
{
    struct arena *arena = loader->world->arena;
    VEC_EACH (folder, folders) {
        VEC_PUSH(arena, request->reach, folder->path);
        if (!request->file)
            loader_try_file(loader, request, path_join(arena, folder->path, name), step);
    }
}

static void try_variable(const struct loader *loader, struct request *request, const char *variable,
                         const char *name)
{
    const struct world *world = loader->world;
    try_folders(
        loader, request,
        search_path_of(
            world->arena,
            world_path_list(world, loader->is_secure ? NULL : world_variable(world, variable))),
        name, FOUND_BY_ENV);
}

static void try_rpaths(const struct loader *loader, struct request *request)
{
    const char *name = request->name + strlen(RPATH);
    const struct object *program = loader->map.objects.items[0];
    for (const struct object *owner = request->requester; owner;
         owner = owner->parent      ? owner->parent
                 : owner == program ? NULL
                                    : program) {
        request->path_owner = request->file ? request->path_owner : owner;
        try_folders(loader, request, owner->rpath, name, FOUND_BY_RPATH);
    }
    try_variable(loader, request, "LD_LIBRARY_PATH", name);
    request->path_owner = request->found_by == FOUND_BY_RPATH ? request->path_owner : NULL;
}

// "CUDA.framework/Versions/A/CUDA", or NULL for a library that is no framework.
static const char *framework_part(struct arena *arena, const char *name)
{
    const char *folder = strstr(name, text_format(arena, "/%s.framework/", path_name(name)));
    return folder ? folder + 1 : NULL;
}

static void check_compatibility(const struct loader *loader, struct request *request)
{
    const struct world *world = loader->world;
    struct version offered =
        binary_header(binary_of(world->tree, request->file))->macho.own.compatible;
    if (!version_below(offered, request->least_compatible))
        return;
    request->status = LOAD_UNUSABLE;
    request->problem =
        text_format(world->arena, "is compatible with version %s, and %s is asked for",
                    offered.text, request->least_compatible.text);
}

static void search(struct loader *loader, struct request *request)
{
    const struct world *world = loader->world;
    const char *name = request->name;
    const char *framework = framework_part(world->arena, name);
    request->status = LOAD_MISSING;
    if (request->by_dlopen && !strchr(name, '/'))
        try_variable(loader, request, "LD_LIBRARY_PATH", name);
    if (framework)
        try_variable(loader, request, "DYLD_FRAMEWORK_PATH", framework);
    try_folders(loader, request, loader->library_path, path_name(name), FOUND_BY_ENV);
    if (text_starts_with(name, RPATH))
        try_rpaths(loader, request);
    else if (!request->file)
        loader_try_file(loader, request, expand(loader, request->requester, name), FOUND_BY_PATH);
    if (framework)
        try_folders(
            loader, request,
            search_path_of(
                world->arena,
                text_words(world->arena, "/Library/Frameworks /System/Library/Frameworks", " ")),
            framework, FOUND_BY_DEFAULT);
    try_folders(loader, request, loader->default_path, path_name(name), FOUND_BY_DEFAULT);
    // From macOS 11 these are in no file at all.
    request->is_systems = (path_is_under(name, "/usr/lib") || path_is_under(name, "/System")) &&
                          (!request->file || request->found_by == FOUND_BY_PATH) &&
                          !component_for_stem(library_stem(world->arena, path_name(name)));
    if (request->file)
        check_compatibility(loader, request);
    else if (request->is_systems)
        request->status = LOAD_ASSUMED;
}

static void adopt(struct loader *loader, struct object *object)
{
    VEC_EACH (folder, object->header->macho.rpaths)
        VEC_PUSH(loader->world->arena, object->rpath,
                 (struct search_folder){.path = expand(loader, object, *folder)});
}

// An object's own needs come first, and then theirs, each in turn.
static void map_needs(struct loader *loader, struct object *user, int depth)
{
    // The driver's file only leads to the framework, which the host describes.
    if (user->is_systems || user->header->problem ||
        identity_is(binary_identity(user->binary), "driver"))
        return;
    if (depth > MAX_DEPTH) {
        loader->passed_limit =
            text_format(loader->world->arena, "%d libraries in a chain", MAX_DEPTH);
        return;
    }
    size_t first = loader->map.objects.count;
    VEC_EACH (need, user->header->macho.needs)
        loader_map_need(loader, (struct request){need->name, user,
                                                 need->is_weak ? LOAD_OPTIONAL : user->when,
                                                 .is_dispensable = need->is_weak,
                                                 .least_compatible = need->compatible});
    for (size_t end = loader->map.objects.count; first < end; first++)
        map_needs(loader, loader->map.objects.items[first], depth + 1);
}

static void complete(struct loader *loader, struct object *opened, size_t first_object)
{
    if (opened && first_object < loader->map.objects.count)
        map_needs(loader, opened, 0);
}

// System Integrity Protection keeps the variables from Apple's own programs.
static bool is_protected(const struct loader *loader)
{
    const char *path = loader->program ? loader->program->file->path : NULL;
    return !version_below(loader->world->host.mac.release, version_parse("10.11")) &&
           (path_is_under(path, "/System") || path_is_under(path, "/bin") ||
            path_is_under(path, "/usr/bin"));
}

static void start(struct loader *loader, struct object *root)
{
    const struct world *world = loader->world;
    struct arena *arena = world->arena;
    loader->is_secure = is_protected(loader);
    const char *first = world_variable(world, "DYLD_LIBRARY_PATH");
    const char *last = world_variable(world, "DYLD_FALLBACK_LIBRARY_PATH");
    if (loader->is_secure && (first || last))
        doubt_add(arena, &loader->map.doubts, root->file->path,
                  "System Integrity Protection is taken to be on, so that it never sees the DYLD_ "
                  "variables");
    if (world_variable(world, "DYLD_INSERT_LIBRARIES"))
        doubt_add(arena, &loader->map.doubts, "DYLD_INSERT_LIBRARIES",
                  "what it inserts is not followed");
    if (!last || loader->is_secure)
        last = text_format(arena, "%s%s/usr/local/lib:/usr/lib",
                           world_home(world) ? world_home(world) : "",
                           world_home(world) ? "/lib:" : "");
    loader->library_path =
        search_path_of(arena, world_path_list(world, loader->is_secure ? NULL : first));
    loader->default_path = search_path_of(arena, world_path_list(world, last));
    adopt(loader, root);
    map_needs(loader, root, 0);
}

const struct loader_kind MACOS_LOADER = {start,    search, adopt,
                                         complete, judge,  .stops_at_folder = false};

#include "process/vendor_loads.h"

#include "base/path.h"
#include "knowledge/libraries.h"

static const char *const DRIVER_NAMES[] = {[SYSTEM_LINUX] = "libcuda.so.1",
                                           [SYSTEM_WINDOWS] = "nvcuda.dll",
                                           [SYSTEM_MACOS] = "/usr/local/cuda/lib/libcuda.dylib"};

static const char *failure_text(struct arena *arena, const struct request *request)
{
    if (!request->object)
        return request->problem;
    return text_format(arena, "is %s, and fails to load with the other parts",
                       binary_identity(request->object->binary)->version.text);
}

// Each name gets a whole search before the next is tried. If all fail, the failure that is kept is
// the first in which a file was found, or else the last.
static void open_first_of(struct simulation *simulation, struct object *caller, text_list names,
                          enum load_time when)
{
    struct loader *loader = &simulation->loader;
    struct arena *arena = loader->world->arena;
    const struct request *failed = NULL;
    VEC_EACH (name, names) {
        struct loader_mark mark = loader_mark(loader);
        struct object *object = simulation_open(simulation, caller, *name, when);
        struct request *request = loader->map.requests.count > mark.requests
                                      ? loader->map.requests.items[mark.requests]
                                      : NULL;
        if (object && !loader_failure_since(loader, mark)) {
            if (failed && request)
                VEC_PUSH(arena, request->attempts,
                         (struct attempt){failed->opened_as, failed->found_by,
                                          failure_text(arena, failed), false});
            return;
        }
        if (!failed && request && request->file)
            failed = request;
        loader_rewind(loader, mark);
    }
    simulation_open(simulation, caller, failed ? failed->name : names.items[names.count - 1], when);
}

static text_list cudnn_part_names(const struct world *world, const char *part,
                                  struct version opener)
{
    struct arena *arena = world->arena;
    text_list names = {0};
    if (world->system == SYSTEM_WINDOWS) {
        VEC_PUSH(arena, names, text_format(arena, "cudnn_%s64_%d.dll", part, opener.part[0]));
        return names;
    }
    for (int parts = opener.part[0] >= 9 ? opener.count : 1; parts; parts--)
        VEC_PUSH(arena, names,
                 text_format(arena, "libcudnn_%s.so.%s", part, version_cut(opener, parts).text));
    if (opener.part[0] >= 9)
        VEC_PUSH(arena, names, text_format(arena, "libcudnn_%s.so", part));
    return names;
}

// The file's own strings say which parts it opens, since the set grows with releases. The table
// gives their order and which are needed, and stands in for strings that cannot be read.
static void open_cudnn_parts(struct simulation *simulation, struct object *opener)
{
    const struct world *world = simulation->world;
    const struct identity *identity = binary_identity(opener->binary);
    text_list named = identity->cudnn_parts_named;
    int major = identity->version.part[0];
    FOR_EACH_ROW (row, cudnn_parts) {
        bool is_its_part =
            version_parse(row->major).part[0] == (major > 9 ? 9 : major) &&
            text_equal(row->opened_by, identity->cudnn_part ? identity->cudnn_part : "-");
        bool required = text_equal(row->required, "yes");
        if (!is_its_part || (named.count ? !text_list_has(named, row->part) : !required))
            continue;
        // A file that names no part and has a version of its own may be the whole of cuDNN.
        required &= named.count || identity->only_soname || world->system == SYSTEM_WINDOWS;
        open_first_of(simulation, opener, cudnn_part_names(world, row->part, identity->version),
                      required ? LOAD_AT_USE : LOAD_OPTIONAL);
    }
    VEC_EACH (part, named) {
        if (!cudnn_part_find(major, *part))
            open_first_of(simulation, opener, cudnn_part_names(world, *part, identity->version),
                          LOAD_OPTIONAL);
    }
    if (major >= 9 && identity->only_soname && world->system == SYSTEM_LINUX)
        simulation_doubt(simulation, opener->file->path,
                         "its version could not be read, so the full names that it tries for its "
                         "parts are not known");
}

static void open_nvrtc_builtins(struct simulation *simulation, struct object *nvrtc)
{
    struct arena *arena = simulation->world->arena;
    struct version release = version_cut(binary_identity(nvrtc->binary)->version, 2);
    if (release.count < 2) {
        simulation_doubt(simulation, nvrtc->file->path,
                         "its version, and so the name of its helper library, could not be read");
        return;
    }
    const char *name = version_below(release, version_parse("11.1"))
                           ? "libnvrtc-builtins.so"
                           : text_format(arena, "libnvrtc-builtins.so.%s", release.text);
    if (simulation->world->system == SYSTEM_WINDOWS)
        name = text_format(arena, "nvrtc-builtins64_%d%d.dll", release.part[0], release.part[1]);
    simulation_open(simulation, nvrtc, name,
                    nvrtc->when == LOAD_OPTIONAL ? LOAD_OPTIONAL : LOAD_AT_USE);
}

static void open_unversioned(struct simulation *simulation, struct object *opener)
{
    FOR_EACH_ROW (row, unversioned_requests) {
        if (!text_matches_glob(path_name(opener->opened_as), row->opener))
            continue;
        struct version release = version_cut(binary_identity(opener->binary)->version, 2);
        if (text_equal(row->first, "-") ||
            (release.count == 2 && version_at_least(release, version_parse(row->first)) &&
             version_at_least(version_parse(row->last), release)))
            simulation_open(simulation, opener, row->name,
                            text_equal(row->aborts, "yes") ? LOAD_AT_USE : LOAD_OPTIONAL);
    }
}

// Lower asks sooner: cuBLASLt asks while it is being loaded, the others at their first call.
static int driver_turn(const struct simulation *simulation, const struct object *object)
{
    const struct identity *identity = binary_identity(object->binary);
    if (identity_is(identity, "cublaslt"))
        return 1;
    if (identity_is(identity, "cudart") || simulation_static_cudart(simulation, object))
        return 2;
    if (!identity->component)
        return binary_has_device_code(object->binary) ? 3 : 0;
    bool computes = text_equal(identity->component->method, "number") ||
                    identity_is(identity, "cudnn") || identity_is(identity, "nccl") ||
                    identity_is(identity, "driver");
    return computes ? 3 : 0;
}

// On Windows the runtime looks in System32 alone.
static struct object *ask_for_driver(struct simulation *simulation, struct object *user)
{
    if (user->phase)
        simulation->loader.phase = user->phase;
    return loader_open(&simulation->loader, user, DRIVER_NAMES[simulation->world->system],
                       OPEN_SYSTEM32, LOAD_AT_USE);
}

// Each user searches for itself, and the first to succeed decides for the process.
static void open_driver(struct simulation *simulation)
{
    struct loader *loader = &simulation->loader;
    struct object *first = NULL;
    bool has_user = false;
    for (size_t i = 0; !has_user && i < loader->map.objects.count; i++)
        has_user = driver_turn(simulation, loader->map.objects.items[i]);
    for (int turn = 1; has_user && turn <= 3; turn++) {
        for (size_t i = 0; i < loader->map.objects.count; i++) {
            struct object *object = loader->map.objects.items[i];
            if (driver_turn(simulation, object) != turn)
                continue;
            first = first ? first : object;
            simulation->process.uses_cuda = true;
            struct loader_mark mark = loader_mark(loader);
            if (ask_for_driver(simulation, object) && !loader_failure_since(loader, mark))
                return;
            loader_rewind(loader, mark);
        }
    }
    if (simulation->process.uses_cuda)
        ask_for_driver(simulation, first ? first : simulation->root);
}

void make_vendor_loads(struct simulation *simulation)
{
    struct loader *loader = &simulation->loader;
    VEC_EACH (request, loader->map.requests) {
        const char *stem =
            library_stem(simulation->world->arena, simulation->world->system == SYSTEM_LINUX
                                                       ? (*request)->name
                                                       : path_name((*request)->name));
        bool is_ignored = (*request)->is_preload && !(*request)->object;
        simulation->process.uses_cuda |= !is_ignored && component_for_stem(stem);
    }
    open_driver(simulation);
    for (size_t i = 0; i < loader->map.objects.count; i++) {
        struct object *object = loader->map.objects.items[i];
        const struct identity *identity = binary_identity(object->binary);
        bool opens_parts = !identity->cudnn_part || text_equal(identity->cudnn_part, "graph");
        if (identity_is(identity, "cudnn") && identity->version.part[0] >= 8 && opens_parts)
            open_cudnn_parts(simulation, object);
        if (identity_is(identity, "nvrtc") && (simulation->world->system == SYSTEM_WINDOWS ||
                                               binary_imports_name(object->binary, "dlopen")))
            open_nvrtc_builtins(simulation, object);
        open_unversioned(simulation, object);
    }
}

#include "process/observed.h"

#include "base/path.h"
#include "knowledge/libraries.h"

static const struct mapped_file *mapped_at(const struct observation *observation, const char *path)
{
    VEC_EACH (file, observation->files) {
        if (text_equal(file->path, path))
            return file;
    }
    return NULL;
}

static const struct elf *header_of(const struct world *world, const struct mapped_file *file)
{
    struct binary *binary = binary_at(world->tree, file->path);
    return binary && file->state != FILE_REPLACED && binary_header(binary)->elf.status == ELF_OK
               ? &binary_header(binary)->elf
               : NULL;
}

bool observed_program_is_gone(const struct world *world, const struct observation *observation)
{
    const struct mapped_file *file = mapped_at(observation, observation->program);
    return !binary_at(world->tree, observation->program) || (file && file->state == FILE_REPLACED);
}

// A file that is gone has no SONAME to read, so "libx.so.1.2" and "libx-1.2.so" are taken to be
// "libx.so.1".
static bool answers_to(const struct world *world, const struct mapped_file *file, const char *name)
{
    const struct elf *elf = header_of(world, file);
    const char *own = path_name(file->path);
    if (elf || text_equal(own, name))
        return text_equal(own, name) || (elf && text_equal(elf->soname, name));
    const char *stem = library_stem(world->arena, name);
    return text_starts_with(own, text_format(world->arena, "%s.", name)) ||
           text_matches_glob(own, text_format(world->arena, "%s-[0-9]*.so", stem)) ||
           (text_equal(stem, "libcuda") && text_equal(library_stem(world->arena, own), stem));
}

static const struct mapped_file *mapped_as(const struct simulation *simulation, const char *name)
{
    const struct mapped_file *found = NULL;
    VEC_EACH (file, simulation->observation->files) {
        if ((!found || !found->is_kept) && answers_to(simulation->world, file, name))
            found = file;
    }
    return found;
}

// A running process has all that its mapped files need, under whatever name.
static bool must_have_loaded(const struct observation *observation, const struct request *request)
{
    return observation->is_running && !request->by_dlopen && !request->is_preload &&
           mapped_at(observation, request->requester->file->path);
}

void observed_revise(const struct simulation *simulation, struct request *request)
{
    const struct observation *observation = simulation->observation;
    request->predicted = request->file ? request->file->path : NULL;
    request->seen = mapped_at(observation, request->predicted ? request->predicted : request->name);
    if (request->seen && request->status == LOAD_FOUND &&
        header_of(simulation->world, request->seen))
        return;
    bool is_by_path = text_contains(request->name, "/");
    if (!request->seen && !is_by_path)
        request->seen = mapped_as(simulation, request->name);
    request->was_seen_to_fail = !request->seen && text_list_has(observation->missed, request->name);
    bool is_wrong = request->status == LOAD_FOUND ? request->was_seen_to_fail
                                                  : must_have_loaded(observation, request);
    if (!request->seen && !is_wrong)
        return;
    bool is_readable = request->seen && header_of(simulation->world, request->seen);
    request->status = is_readable                 ? LOAD_FOUND
                      : request->was_seen_to_fail ? LOAD_MISSING
                                                  : LOAD_UNKNOWN;
    request->found_by = request->seen ? FOUND_BY_OBSERVATION : FOUND_NOWHERE;
    request->opened_as = is_readable ? request->seen->path : NULL;
    request->file = is_readable ? tree_find(simulation->world->tree, request->opened_as) : NULL;
    request->problem = NULL;
}

static bool was_asked_for(const struct loader *loader, const struct mapped_file *file)
{
    VEC_EACH (object, loader->map.objects) {
        if (text_equal((*object)->file->path, file->path))
            return true;
    }
    VEC_EACH (request, loader->map.requests) {
        if ((*request)->seen == file)
            return true;
    }
    return false;
}

// Programs try several names for one library, so a miss counts only if none of them loaded.
static bool miss_matters(const struct simulation *simulation, const char *name)
{
    struct arena *arena = simulation->world->arena;
    const char *stem = library_stem(arena, name);
    VEC_EACH (file, simulation->observation->files) {
        if (text_equal(library_stem(arena, path_name(file->path)), stem))
            return false;
    }
    return simulation->observation->has_failed && component_for_stem(stem);
}

static void load_missed(struct simulation *simulation, const char *name)
{
    VEC_EACH (request, simulation->loader.map.requests) {
        if (text_equal(path_name((*request)->name), name))
            return;
    }
    if (!mapped_as(simulation, name))
        loader_open(&simulation->loader, simulation->root, name, 0,
                    miss_matters(simulation, name) ? LOAD_AT_USE : LOAD_OPTIONAL);
}

void observed_load_rest(struct simulation *simulation)
{
    const struct observation *observation = simulation->observation;
    struct loader *loader = &simulation->loader;
    loader->phase = 0;
    simulation->foreseen_requests = loader->map.requests.count;
    // Which of them were opened globally is not seen, so any may define an unversioned symbol.
    for (int kept = 1; kept >= 0; kept--) {
        // What a failed process unloaded again may have failed to link, even against all the rest.
        bool may_have_failed = !kept && observation->has_failed;
        VEC_EACH (object, loader->map.objects)
            (*object)->is_global |= may_have_failed;
        simulation->root->lacks_a_need = !may_have_failed;
        VEC_EACH (file, observation->files) {
            const struct elf *elf = header_of(simulation->world, file);
            bool is_library = elf ? !elf->is_program : text_contains(path_name(file->path), ".so");
            bool was_superseded = !kept && elf && elf->soname && loader_find(loader, elf->soname);
            if (file->is_kept == kept && is_library && !was_superseded &&
                !was_asked_for(loader, file))
                loader_open(loader, simulation->root, file->path, may_have_failed ? 0 : OPEN_LAZY,
                            kept || observation->has_failed ? LOAD_AT_USE : LOAD_OPTIONAL);
        }
    }
    VEC_EACH (name, observation->missed)
        load_missed(simulation, *name);
}

static void add_difference(struct simulation *simulation, const struct library *library,
                           const char *predicted, const char *observed)
{
    if (!simulation->process.is_unpredicted)
        VEC_PUSH(simulation->world->arena, simulation->process.differences,
                 (struct difference){path_name(library->name), predicted, observed});
}

static void describe_seen(struct simulation *simulation, const struct request *request,
                          struct library *library)
{
    library->is_observed = true;
    library->path = request->seen->path;
    bool is_replaced = request->seen->state == FILE_REPLACED;
    library->is_replaced = is_replaced && simulation->observation->is_running;
    if (!request->object && !library->is_replaced) {
        simulation->process.is_incomplete |= library->identity.component != NULL;
        simulation_doubt(simulation, library->path,
                         is_replaced ? "it was loaded, and that file is no longer at this path"
                                     : "it was loaded, and cannot be read now");
    }
    if (request->seen->state == FILE_REWRITTEN)
        simulation_doubt(simulation, library->path,
                         "it was written after the process started, which may hold older code");
}

void observed_describe(struct simulation *simulation)
{
    const struct loader *loader = &simulation->loader;
    bool is_python = simulation->python;
    struct library *library = simulation->process.libraries.items;
    const struct library *end = library + simulation->process.libraries.count;
    for (size_t i = 0; i < loader->map.requests.count && library < end; i++) {
        struct request *request = loader->map.requests.items[i];
        library += !library->needed_by; // the target itself
        if (library == end || library->name != request->name)
            continue;
        if (library->status == LOAD_ASSUMED) {
            library++;
            continue;
        }
        if (library->is_interpreter)
            request->seen = mapped_at(simulation->observation, request->predicted = library->path);
        library->is_only_foreseen =
            !request->seen && !request->was_seen_to_fail && library->when == LOAD_AT_USE;
        if (request->seen)
            describe_seen(simulation, request, library);
        // Python opens scores of modules that no prediction is about.
        bool is_of_note = library->identity.component || (!is_python && request->by_dlopen);
        const char *observed = request->seen ? request->seen->path : NULL;
        if (i >= simulation->foreseen_requests) {
            if (observed && is_of_note)
                add_difference(simulation, library, NULL, observed);
        } else if (observed || request->was_seen_to_fail) {
            if ((observed || request->predicted) && !text_equal(observed, request->predicted))
                add_difference(simulation, library, request->predicted, observed);
        } else if (library->path && library->when == LOAD_AT_START && is_of_note &&
                   !simulation->observation->has_failed && !simulation->observation->gap) {
            add_difference(simulation, library, library->path, NULL);
        }
        library++;
    }
}

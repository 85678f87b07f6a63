#include "process/copies.h"

#include "base/path.h"
#include "knowledge/libraries.h"
#include "loader/glibc/ldconfig.h"
#include "process/siblings.h"
#include "world/layout.h"

#include <string.h>

static const char *const PREFIX_VARIABLES[] = {"CUDA_HOME", "CUDA_PATH", "CUDNN_PATH",
                                               "CONDA_PREFIX"};

struct folder {
    const char *path;
    const struct node *node;
    bool is_configured; // in ld.so.conf
    text_list libraries;
};

struct survey {
    struct simulation *simulation;
    VEC(struct folder *) folders; // those that may hold a copy
    struct map met;               // all of them, by their resolved paths
};

static void add_folder(struct survey *survey, const char *path, bool is_configured)
{
    const struct world *world = survey->simulation->world;
    const struct node *node = tree_find(world->tree, path);
    if (node->presence != PRESENT)
        return;
    struct folder *folder = map_get(&survey->met, node->path);
    if (folder) {
        folder->is_configured |= is_configured;
        return;
    }
    folder = ARENA_NEW(world->arena, struct folder);
    *folder =
        (struct folder){text_contains(path, "/..") ? node->path : path, node, is_configured, {0}};
    map_put(world->arena, &survey->met, node->path, folder);
    text_list names = tree_list(world->tree, path);
    VEC_EACH (name, names) {
        if (world->system == SYSTEM_WINDOWS
                ? library_is_named_for(world->system, *name) && strchr("cnCN", **name)
                : may_be_nvidias(*name))
            VEC_PUSH(world->arena, folder->libraries, *name);
    }
    folder->libraries = text_list_sorted(world->arena, folder->libraries);
    if (folder->libraries.count || (world->system == SYSTEM_WINDOWS && names.count))
        VEC_PUSH(world->arena, survey->folders, folder);
}

static void add_matches(struct survey *survey, const char *parent, const char *pattern)
{
    text_list folders = layout_find(survey->simulation->world, parent, pattern);
    VEC_EACH (folder, folders)
        add_folder(survey, *folder, false);
}

// Where an application keeps the libraries that its launcher would offer.
static void add_neighbourhood(struct survey *survey, const char *user)
{
    const char *folder = path_parent(survey->simulation->world->arena, user);
    add_folder(survey, folder, false);
    if (text_starts_with(folder, "/usr/") && !text_starts_with(folder, "/usr/local/"))
        return;
    add_matches(survey, folder, "lib* ../lib* ../lib*/cuda*");
}

static void choose_folders(struct survey *survey)
{
    const struct simulation *simulation = survey->simulation;
    const struct world *world = simulation->world;
    VEC_EACH (folder, simulation->loader.library_path)
        add_folder(survey, folder->path, false);
    VEC_EACH (build, simulation->process.builds)
        add_matches(survey, path_parent(world->arena, build->folder), layout_of(world)->wheels);
    add_matches(survey, world_root(world), layout_of(world)->usual_libraries);
    for (size_t i = 0; i < COUNT_OF(PREFIX_VARIABLES); i++) {
        const char *prefix = world_variable(world, PREFIX_VARIABLES[i]);
        if (text_is_set(prefix))
            add_matches(survey, world_path(world, prefix), layout_of(world)->libraries);
    }
    text_list configured = ldconfig_folders(world);
    VEC_EACH (folder, configured)
        add_folder(survey, *folder, true);
    VEC_EACH (folder, simulation->loader.default_path)
        add_folder(survey, folder->path, false);
    VEC_EACH (request, simulation->loader.map.requests) {
        VEC_EACH (folder, (*request)->reach)
            add_folder(survey, *folder, false);
        if (!component_for_stem(library_stem(world->arena, path_name((*request)->name))))
            continue;
        if ((*request)->opened_as)
            add_folder(survey, path_parent(world->arena, (*request)->opened_as), false);
        VEC_EACH (folder, (*request)->requester->runpath)
            add_folder(survey, folder->path, false);
        if ((*request)->status == LOAD_MISSING)
            add_neighbourhood(survey, (*request)->requester->opened_as);
    }
}

static bool is_on(const struct world *world, search_path folders, const struct node *node)
{
    VEC_EACH (folder, folders) {
        if (tree_find(world->tree, folder->path) == node)
            return true;
    }
    return false;
}

static bool is_cached(const struct loader *loader, const char *name, const struct node *file)
{
    struct tree *tree = loader->world->tree;
    ldcache entries = world_ld_cache(loader->world, loader->build.cache_path);
    VEC_EACH (entry, entries) {
        if (text_equal(entry->name, name) &&
            tree_find(tree, world_path(loader->world, entry->path)) == file)
            return true;
    }
    return false;
}

static bool is_searched(const struct loader *loader, const struct library *library,
                        const struct folder *folder)
{
    if (library->reach.count)
        return is_on(loader->world, search_path_of(loader->world->arena, library->reach),
                     folder->node);
    bool searched = is_on(loader->world, loader->library_path, folder->node) ||
                    is_on(loader->world, loader->default_path, folder->node);
    if (library->opened_as)
        searched |= tree_find(loader->world->tree, path_parent(loader->world->arena,
                                                               library->opened_as)) == folder->node;
    VEC_EACH (object, loader->map.objects) {
        if (text_equal((*object)->file->path, library->needed_by))
            searched |= is_on(loader->world, (*object)->runpath, folder->node) ||
                        is_on(loader->world, (*object)->rpath, folder->node);
    }
    return searched;
}

// The name that must lead to the copy. That is its SONAME for cuDNN's parts, whatever fallback name
// was tried last, and where a name without a version is only a link to the SONAME.
static const char *deciding_name(const struct world *world, const struct library *library,
                                 const struct folder *folder, const char *soname)
{
    const char *name = path_name(library->name);
    const char *target =
        tree_find_link(world->tree, path_join(world->arena, folder->path, name))->link_target;
    return soname && (library->identity.cudnn_part || text_equal(target, soname)) ? soname : name;
}

// Windows knows a DLL only by its file's name.
static const char *own_name(const struct library *library, const struct node *file)
{
    const char *name =
        library->system == SYSTEM_WINDOWS ? file->path : binary_header(file->binary)->soname;
    if (!name || library->system == SYSTEM_LINUX)
        return name;
    return text_equal_any_case(path_name(name), path_name(library->name)) ? path_name(library->name)
                                                                          : path_name(name);
}

static struct copy describe_copy(const struct loader *loader, const struct library *library,
                                 const struct folder *folder, struct node *file)
{
    const struct world *world = loader->world;
    struct arena *arena = world->arena;
    struct binary *binary = binary_of(world->tree, file);
    struct copy copy = {
        file->path, folder->path, own_name(library, file), .identity = *binary_identity(binary),
        .is_foreign = executable_is_foreign(binary_header(binary), world->system, loader->machine)};
    struct version siblings = copy.identity.only_soname
                                  ? sibling_version(world, file->path, &copy.identity)
                                  : (struct version){0};
    if (version_known(siblings))
        copy.identity.version = siblings;
    const char *name = deciding_name(world, library, folder, copy.soname);
    copy.has_requested_name = tree_find(world->tree, path_join(arena, folder->path, name)) == file;
    const struct node *entry = tree_find_link(world->tree, path_join(arena, folder->path, name));
    // A regular file is never replaced by a link.
    if (text_equal(copy.soname, name) && (entry->presence != PRESENT || entry->kind == NODE_LINK))
        copy.link = path_join(arena, folder->path, name);
    copy.is_searched = is_searched(loader, library, folder) || is_cached(loader, name, file);
    const char *objection = loader_objection(loader, file->path);
    if (objection)
        copy.reason = text_format(arena, "it %s", objection);
    else if (!copy.has_requested_name && copy.soname && !text_equal(copy.soname, name))
        copy.reason = text_format(arena, "it is `%s`, and `%s` is asked for", copy.soname, name);
    else if (!copy.has_requested_name)
        copy.reason =
            text_format(arena, "`%s` does not point to it", path_join(arena, folder->path, name));
    else if (library->path && (copy.is_searched || library->found_by == FOUND_BY_PATH))
        copy.reason = text_format(arena, "`%s` comes first", library->path);
    else if (library->status == LOAD_ASSUMED)
        copy.reason =
            library->is_pending ? "pip would install another" : "another driver is assumed";
    else if (library->skips_path && is_on(world, loader->library_path, folder->node))
        copy.reason = "its folder is on PATH, which this search leaves out";
    else if (folder->is_configured)
        copy.reason = "its folder is in ld.so.conf, but ldconfig has not been run since";
    else
        copy.reason = "its folder is not searched";
    copy.has_requested_name &= !objection;
    copy.awaits_ldconfig = folder->is_configured && !objection && !is_cached(loader, name, file);
    return copy;
}

static bool is_known(const struct process *process, const struct node *file)
{
    VEC_EACH (library, process->libraries) {
        if (text_equal(library->path, file->path))
            return true;
        VEC_EACH (copy, library->copies) {
            if (text_equal(copy->path, file->path))
                return true;
        }
    }
    return false;
}

static bool is_named_like(const struct world *world, const char *name, const char *stem)
{
    if (world->system != SYSTEM_LINUX)
        return text_equal(library_stem(world->arena, name), stem) && !text_contains(name, "32_");
    return text_starts_with(name, stem) && text_starts_with(name + strlen(stem), ".so");
}

static void add_copy(const struct survey *survey, struct library *library,
                     const struct folder *folder, const char *name)
{
    struct simulation *simulation = survey->simulation;
    const struct world *world = simulation->world;
    struct node *file = tree_find(world->tree, path_join(world->arena, folder->path, name));
    if (!binary_of(world->tree, file) || is_known(&simulation->process, file))
        return;
    VEC_EACH (earlier, library->copies) {
        if (text_equal(earlier->path, file->path))
            return;
    }
    struct copy copy = describe_copy(&simulation->loader, library, folder, file);
    if (!copy.identity.is_stub)
        VEC_PUSH(world->arena, library->copies, copy);
}

static void find_copies_of(const struct survey *survey, struct library *library)
{
    VEC_EACH (each, survey->folders) {
        const struct folder *folder = *each;
        if (!library->identity.component)
            add_copy(survey, library, folder, path_name(library->name));
        VEC_EACH (name, folder->libraries) {
            if (library->identity.component &&
                is_named_like(survey->simulation->world, *name, library->stem))
                add_copy(survey, library, folder, *name);
        }
    }
}

static struct version cuda_of_cudnn(const struct world *world, const struct copy *copy)
{
    const struct identity *core = sibling_identity(world, copy->path, &copy->identity);
    return version_cut(core ? core->cuda : copy->identity.cuda, 1);
}

// cuDNN's installer for Windows has the same files once for each CUDA. Where one of them is for
// the process's, the others are not offered.
static void prefer_cudnn_for_its_cuda(const struct simulation *simulation, struct library *library)
{
    const struct process *process = &simulation->process;
    struct version cuda = library->build ? library->build->cuda : (struct version){0};
    if (!version_known(cuda) && process->runtimes.count)
        cuda = process->runtimes.items[0].cuda;
    bool one_fits = false;
    VEC_EACH (copy, library->copies)
        one_fits |= copy->has_requested_name && version_known(cuda) &&
                    cuda_of_cudnn(simulation->world, copy).part[0] == cuda.part[0];
    VEC_EACH (copy, library->copies) {
        struct version own = cuda_of_cudnn(simulation->world, copy);
        if (one_fits && copy->has_requested_name && !copy->is_searched &&
            version_differs(own, cuda)) {
            copy->has_requested_name = false;
            copy->reason = text_format(simulation->world->arena, "it is for CUDA %s", own.text);
        }
    }
}

// People install cuDNN for a framework that has it linked in, and wonder which one counts.
static void find_idle_cudnns(const struct survey *survey)
{
    struct process *process = &survey->simulation->process;
    struct arena *arena = survey->simulation->world->arena;
    const struct build *mxnet = process_build(process, "mxnet");
    if (!mxnet || !version_known(mxnet->cudnn) || process_library(process, "cudnn"))
        return;
    struct library unasked = {.system = survey->simulation->world->system,
                              .name = "libcudnn",
                              .stem = "libcudnn",
                              .identity.component = component_for_stem("libcudnn")};
    find_copies_of(survey, &unasked);
    VEC_EACH (copy, unasked.copies) {
        copy->reason = "MXNet asks for no cuDNN, since it has its own linked in";
        VEC_PUSH(arena, process->idle_cudnns, *copy);
    }
}

// On Windows any DLL may lie on PATH and still be missed.
static bool is_sought(const struct library *library)
{
    // One entry for cuDNN says enough, unless a part is what is wrong.
    bool is_sound_part = library->identity.cudnn_part && library_is_loaded(library);
    bool is_missed_dll = library->system == SYSTEM_WINDOWS && library->status == LOAD_MISSING;
    return (library->identity.component || is_missed_dll) && !is_sound_part &&
           library->when != LOAD_OPTIONAL && !library->is_replaced;
}

void find_copies(struct simulation *simulation)
{
    struct survey survey = {.simulation = simulation};
    if (simulation->process.uses_cuda || simulation->world->system == SYSTEM_WINDOWS)
        choose_folders(&survey);
    VEC_EACH (library, simulation->process.libraries) {
        if (is_sought(library))
            find_copies_of(&survey, library);
        if (library->system == SYSTEM_WINDOWS && identity_is(&library->identity, "cudnn"))
            prefer_cudnn_for_its_cuda(simulation, library);
    }
    find_idle_cudnns(&survey);
}

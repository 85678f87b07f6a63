#include "process/container.h"

#include "base/path.h"
#include "base/regex.h"
#include "knowledge/table.h"
#include "loader/glibc/ldconfig.h"
#include "loader/kind.h"
#include "process/substitutes.h"

static bool is_nvidias(enum container_runtime runtime)
{
    return runtime == RUNTIME_DOCKER || runtime == RUNTIME_CDI;
}

void container_start(struct world *world)
{
    if (!is_nvidias(world->host.runtime) || world->assumed_cache ||
        !tree_exists(world->tree, "/etc/ld.so.conf"))
        return;
    link_change_list links = {0};
    world->assumed_cache = ldconfig_simulate(world, &links);
    if (links.count)
        world->tree = tree_with_overlay(world->tree, (struct overlay){.links = links});
}

static const char *lacking_capability(const struct world *world, const char *name)
{
    const char *given = world_variable(world, "NVIDIA_DRIVER_CAPABILITIES");
    if (!text_is_set(given))
        given = !given && image_is_legacy(world->environment) ? "all" : "utility,compute";
    text_list words = capabilities_in(world->arena, given);
    FOR_EACH_ROW (row, driver_capabilities) {
        if (text_matches_glob(name, row->library) && !text_list_has(words, row->capability) &&
            !text_list_has(words, "all"))
            return row->capability;
    }
    return NULL;
}

static void doubt(const struct loader *loader, struct request *request, const char *what,
                  const char *reason)
{
    doubt_add(loader->world->arena, &request->doubts, what, reason);
}

static bool is_found_before_cache(const struct request *request)
{
    return request->file && request->found_by < FOUND_BY_CACHE;
}

// The toolkit does not look at the GPU, and so may pick a copy that then refuses it.
static bool take_compat(const struct loader *loader, struct request *request)
{
    const struct world *world = loader->world;
    struct version host = world->host.assumed_driver;
    if (!version_known(host) || !text_equal(request->name, "libcuda.so.1"))
        return false;
    text_list files = tree_glob(world->tree, COMPAT_FOLDER, "libcuda.so.*.*");
    struct binary *binary = files.count == 1 ? binary_at(world->tree, files.items[0]) : NULL;
    if (!binary || loader_objection(loader, files.items[0]))
        return false;
    const struct identity *identity = binary_identity(binary);
    struct version own = version_parse(path_name(files.items[0]) + sizeof("libcuda.so"));
    bool by_branch = version_below(version_cut(host, 1), own);
    bool by_note = identity->has_compat_note
                       ? version_below(host, own) &&
                             text_list_has(identity->compat_branches, version_cut(host, 1).text)
                       : by_branch;
    if (by_branch != by_note)
        doubt(loader, request, files.items[0],
              by_note ? "it is used from Container Toolkit 1.20 on, and not before"
                      : "a Container Toolkit before 1.20 uses it, and it refuses this driver");
    if (!by_note)
        return false;
    request_leave_without_file(request, LOAD_MISSING);
    request->is_activated = true;
    return loader_try_file(loader, request, files.items[0], FOUND_BY_CACHE);
}

static bool revise_for_nvidia(const struct loader *loader, struct request *request)
{
    const struct world *world = loader->world;
    if (world->host.runtime == RUNTIME_DOCKER && !request->file)
        request->lacks_capability = lacking_capability(world, request->name);
    if (request->lacks_capability)
        return true;
    if (!is_found_before_cache(request) && take_compat(loader, request))
        return true;
    if (request->file && version_known(world->host.assumed_driver) &&
        is_in_system_folder(loader, request->opened_as))
        doubt(loader, request, request->file->path,
              "the image has a driver of its own, which may get in the way of the host's");
    return false;
}

// The folder is mostly not in the image, so a path cannot be resolved into it.
static bool leads_to_gke_folder(const struct world *world, const char *path)
{
    const char *folder = path_parent(world->arena, path);
    const char *ways[] = {folder, tree_find_link(world->tree, folder)->link_target,
                          tree_find_link(world->tree, path)->link_target};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        if (regex_first(world->arena, "(local/+nvidia/+lib64)(?:/+\\.?|/lib[^/]*\\.so[^/]*)*\\z",
                        ways[i]))
            return true;
    }
    return false;
}

// GKE mounts the driver over its folder, and runs no ldconfig.
static bool revise_for_gke(const struct loader *loader, struct request *request)
{
    const struct world *world = loader->world;
    VEC_EACH (attempt, request->attempts) {
        if (leads_to_gke_folder(world, attempt->path)) {
            request_leave_without_file(
                request, version_known(world->host.assumed_driver) ? LOAD_ASSUMED : LOAD_UNKNOWN);
            return true;
        }
    }
    request->misses_mount = true;
    return true;
}

// Apptainer puts its folder at the end of LD_LIBRARY_PATH.
static bool revise_for_apptainer(const struct loader *loader, struct request *request)
{
    const struct world *world = loader->world;
    if (request->file && request->found_by <= FOUND_BY_ENV)
        return true;
    if (request->file && is_in_system_folder(loader, request->opened_as) &&
        !text_is_set(world_variable(world, "LD_LIBRARY_PATH")))
        doubt(loader, request, request->file->path,
              "from Apptainer 1.5 on it is found before the host's driver");
    request_leave_without_file(request, version_known(world->host.assumed_driver) ? LOAD_ASSUMED
                                                                                  : LOAD_UNKNOWN);
    return true;
}

bool container_revise(const struct loader *loader, struct request *request)
{
    enum container_runtime runtime = loader->world->host.runtime;
    return is_nvidias(runtime)            ? revise_for_nvidia(loader, request)
           : runtime == RUNTIME_GKE       ? revise_for_gke(loader, request)
           : runtime == RUNTIME_APPTAINER ? revise_for_apptainer(loader, request)
                                          : false;
}

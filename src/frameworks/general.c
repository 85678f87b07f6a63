#include "frameworks/general.h"

#include "base/path.h"
#include "base/regex.h"
#include "frameworks/features.h"
#include "frameworks/package_binaries.h"
#include "knowledge/libraries.h"
#include "process/app_folder.h"
#include "python/damage.h"

static bool has_telling_binary(const struct world *world, const struct package *package)
{
    if (text_equal(package->name, "nvidia") || framework_owning(world->arena, package->name))
        return false;
    VEC_EACH (file, package->binaries) {
        if (telling_binary(world, file->path))
            return true;
    }
    return false;
}

bool general_is_of_interest(const struct world *world, const struct package *package)
{
    static bool answers[] = {false, true};
    const char *key = text_format(world->arena, "interest %s/%s", package->site, package->name);
    bool *answer = map_get(tree_memos(world->tree), key);
    if (!answer) {
        answer = &answers[has_telling_binary(world, package)];
        map_put(world->arena, tree_memos(world->tree), key, answer);
    }
    return *answer;
}

bool general_is_a_side_package(const struct world *world, const struct packages *packages,
                               const struct package *package)
{
    const struct package *chief =
        package->info ? map_get(&packages->by_name,
                                text_split(world->arena, path_name(package->info), "-").items[0])
                      : NULL;
    // auditwheel names its folder of libraries after the wheel, which may not be the package's
    // name.
    if (package->info && text_contains(package->binaries.items[0].path, ".libs/") &&
        !tree_exists(world->tree, path_join(world->arena, package->site, package->name))) {
        VEC_EACH (other, packages->list)
            chief = *other != package && (*other)->info == package->info ? *other : chief;
    }
    return chief && chief != package && chief->info == package->info &&
           general_is_of_interest(world, chief);
}

// Without a dist-info folder, the distribution is taken to be named after the package.
static void read_distribution(const struct import *import, const char *info)
{
    struct arena *arena = import->simulation->world->arena;
    const char *name = regex_first(arena, "/([\\w.]+)-[^/]*\\z", info);
    bool is_pure = !map_get(&import->packages->by_name, import->build->module);
    import_read_package(import,
                        name      ? name
                        : is_pure ? text_format(arena, "%s(?:_python)?", import->build->module)
                                  : "\\z",
                        NULL);
}

// Packages open one another's libraries from Python before they need them. Only one that asks for
// the `nvidia` wheels is taken to do so with those.
static const struct app_folder *offer_libraries(const struct import *import)
{
    struct arena *arena = import->simulation->world->arena;
    bool knows_wheels = false;
    VEC_EACH (requirement, import->build->requirements)
        knows_wheels |= text_starts_with(requirement->name, "nvidia-") ||
                        text_starts_with(requirement->name, "cuda-") ||
                        text_matches_glob(requirement->name, "*-cu1[0-9]");
    struct app_folder *offered = ARENA_NEW(arena, struct app_folder);
    offered->path = import->build->folder;
    VEC_EACH (package, import->packages->lenders) {
        bool is_own = text_equal((*package)->name, import->build->module);
        VEC_EACH (file, (*package)->binaries) {
            const char *name = path_name(file->path);
            if (library_name_starts(name, "lib") &&
                (is_own || ((knows_wheels || !component_for_stem(library_stem(arena, name))) &&
                            !text_equal((*package)->name, "torch"))))
                app_folder_offer(import->simulation->world, offered, file->path);
        }
    }
    return offered;
}

// Which folders a script adds is not worked out; these are the customary ones.
static void add_likely_dll_folders(const struct import *import)
{
    const struct world *world = import->simulation->world;
    text_list scripts = tree_glob(world->tree, import->build->folder, "*.py");
    VEC_EACH (path, scripts) {
        const char *script = tree_read_text(world->tree, world->arena, *path);
        if (!text_contains(script, "add_dll_directory") || text_contains(script, ".libs'"))
            continue;
        import->build->adds_folders = *path;
        simulation_doubt(import->simulation, *path,
                         "it adds folders for DLLs, which are taken to be the customary ones");
        import_add_dll_folders(import, import->build->folder, "lib bin");
        if (text_contains(script, "CUDA_PATH"))
            import_add_dll_folders(import, world_path_variable(world, "CUDA_PATH"), "bin bin/x64");
    }
}

// pip lets the one that is installed later write over the other, and Python may take its file.
static bool is_overwritten(const struct import *import, const struct package *package,
                           struct traced traced)
{
    const struct world *world = import->simulation->world;
    struct twins twins = package_twins(world, import->packages, package);
    if (!twins.gpu || traced.sure.count || traced.possible.count ||
        (!traced.has_extension && general_is_of_interest(world, package)))
        return false;
    read_distribution(import, twins.cpu);
    struct distribution lost = distribution_at(world->arena, twins.gpu);
    import->build->is_cpu_only = true;
    import->build->overwrote = lost.name;
    import->build->overwritten_release = lost.version;
    return true;
}

static void import_package(const struct import *import)
{
    struct simulation *simulation = import->simulation;
    struct build *build = import->build;
    const struct package *package = map_get(&import->packages->by_name, build->module);
    read_distribution(import, package ? package->info : NULL);
    build->is_general = true;
    build->cudnn_demand = CUDNN_UNCHECKED;
    if (!package)
        return;
    struct traced traced = import->reach ? read_trace(import, package) : (struct traced){0};
    if (is_overwritten(import, package, traced) || open_damaged_main(import, package))
        return;
    bool uses_cuda = general_is_of_interest(simulation->world, package);
    if (!uses_cuda && package_has_features(package->name))
        return;
    if (uses_cuda && import_is_on_windows(import))
        add_likely_dll_folders(import);
    simulation->app = uses_cuda ? offer_libraries(import) : NULL;
    if (import->reach && open_traced(import, package, traced)) {
        if (text_equal(package->name, "sgl_kernel"))
            preload_for_sgl_kernel(import);
        simulation->app = NULL;
        return;
    }
    binary_list binaries = choose_binaries(import, package);
    if (binaries.count && uses_cuda) {
        open_one_of(import, package, binaries, false);
    } else if (binaries.count) {
        loader_try_open(&simulation->loader, import->ctypes, binaries.items[0].path, 0,
                        LOAD_AT_START);
        simulation_doubt(simulation, build->module,
                         "of what its import loads, only its largest binary is checked");
    } else if (!package_has_features(package->name)) {
        import_give_up(import, "binary for this Python");
    }
    simulation->app = NULL;
}

void import_emptied(struct import import, const struct package *package)
{
    struct arena *arena = import.simulation->world->arena;
    struct process *process = &import.simulation->process;
    const struct framework *framework = framework_named(package->name);
    VEC_PUSH(arena, process->builds,
             (struct build){package->name, framework ? framework->title : package->name,
                            .folder = path_join(arena, package->site, package->name),
                            .is_emptied = true});
    import.build = &process->builds.items[process->builds.count - 1];
    read_distribution(&import, package->info);
}

void general_import(struct import import, const struct package *package, bool is_bare)
{
    const struct world *world = import.simulation->world;
    struct framework framework = {package->name, package->name, .import = import_package};
    VEC_EACH (file, package->binaries) {
        struct binary *binary = binary_at(world->tree, file->path);
        framework.after =
            !is_bare && binary && binary_extends_torch(binary) ? "torch" : framework.after;
    }
    import_framework(import, &framework, path_join(world->arena, package->site, package->name));
}

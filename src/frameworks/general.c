#include "frameworks/general.h"

#include "base/demangle.h"
#include "base/path.h"
#include "base/regex.h"
#include "frameworks/features.h"
#include "frameworks/pathfinder.h"
#include "frameworks/traced.h"
#include "frameworks/undefined.h"
#include "knowledge/libraries.h"
#include "process/app_folder.h"
#include "python/damage.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

// Some packages cache thousands of compiled kernels.
enum { MAX_OPENED = 12 };

typedef VEC(struct package_binary) binary_list;

static struct binary *telling_binary(const struct world *world, const char *path)
{
    struct binary *binary = binary_at(world->tree, path);
    bool is_sound = binary && !executable_problem_on(binary_header(binary), world->system);
    // Of a binary for each release of PyTorch, a package opens only the one that fits.
    bool is_one_of_many = text_contains(path_name(path), "torch") &&
                          regex_first(world->arena, "(torch[-_]?\\d[._]?\\d)", path_name(path));
    return is_sound && !is_one_of_many &&
                   (binary_extends_torch(binary) || binary_uses_cuda(world->arena, binary)) &&
                   !binary_identity(binary)->component
               ? binary
               : NULL;
}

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
    // auditwheel names its folder of libraries after the wheel, which may not be the package's name.
    if (package->info && text_contains(package->binaries.items[0].path, ".libs/") &&
        !tree_exists(world->tree, path_join(world->arena, package->site, package->name))) {
        VEC_EACH (other, packages->list)
            chief = *other != package && (*other)->info == package->info ? *other : chief;
    }
    return chief && chief != package && chief->info == package->info &&
           general_is_of_interest(world, chief);
}

static int by_size(const void *left, const void *right)
{
    uint64_t sizes[] = {((const struct package_binary *)left)->size,
                        ((const struct package_binary *)right)->size};
    return (sizes[0] < sizes[1]) - (sizes[0] > sizes[1]);
}

static void keep_largest(binary_list *binaries)
{
    if (binaries->count)
        qsort(binaries->items, binaries->count, sizeof(*binaries->items), by_size);
    binaries->count = binaries->count < MAX_OPENED ? binaries->count : MAX_OPENED;
}

// Without a dist-info folder, the distribution is taken to be named after the package.
static void read_distribution(const struct import *import, const char *info)
{
    struct arena *arena = import->simulation->world->arena;
    const char *name = regex_first(arena, "/([\\w.]+)-[^/]*\\z", info);
    bool is_pure = !map_get(&import->packages->by_name, import->build->module);
    import_read_package(import, name ? name : is_pure ? text_format(arena, "%s(?:_python)?", import->build->module) : "\\z", NULL);
}

// An extension module for another Python is never imported by this one.
static bool is_for_this_python(const struct import *import, const char *path)
{
    struct arena *arena = import->simulation->world->arena;
    const char *minor = regex_first(arena, "\\.cp(?:ython-)?3(\\d+)", path_name(path));
    return !minor || text_equal(minor, regex_first(arena, "3\\.(\\d+)", import->python->tag));
}

// Those that use CUDA, or else all, and that no other of them needs; the largest first.
static binary_list choose_binaries(const struct import *import, const struct package *package)
{
    const struct world *world = import->simulation->world;
    bool uses_cuda = general_is_of_interest(world, package);
    struct map needed = {0};
    binary_list all = {0};
    VEC_EACH (file, package->binaries) {
        struct binary *binary =
            uses_cuda ? telling_binary(world, file->path) : binary_at(world->tree, file->path);
        if (!binary || !is_for_this_python(import, file->path) || feature_covers(package->name, file->path))
            continue;
        VEC_PUSH(world->arena, all, *file);
        VEC_EACH (name, binary_header(binary)->needed)
            map_put(world->arena, &needed, path_name(*name), binary);
    }
    binary_list chosen = {0};
    VEC_EACH (file, all) {
        const char *soname = binary_header(binary_at(world->tree, file->path))->soname;
        if (!map_get(&needed, path_name(file->path)) && !(soname && map_get(&needed, soname)))
            VEC_PUSH(world->arena, chosen, *file);
    }
    if (chosen.count)
        qsort(chosen.items, chosen.count, sizeof(*chosen.items), by_size);
    size_t most = uses_cuda ? MAX_OPENED : 1;
    if (uses_cuda && chosen.count > most)
        simulation_doubt(
            import->simulation, package->name,
            text_format(world->arena,
                        "of its binaries that use CUDA, only the largest %d are checked",
                        MAX_OPENED));
    chosen.count = chosen.count < most ? chosen.count : most;
    return chosen;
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

// As a plug-in for FFmpeg or SoX does.
static bool lacks_an_unrelated_library(const struct import *import, const char *path)
{
    struct loader *loader = &import->simulation->loader;
    struct loader_mark mark = loader_mark(loader);
    import_open(import, path, 0);
    const char *name = loader_failure_since(loader, mark);
    loader_rewind(loader, mark);
    return name && !text_contains(name, "/") && !library_name_starts(name, "libc10") &&
           !library_name_starts(name, "libtorch") &&
           !component_for_stem(library_stem(loader->world->arena, name));
}

static bool has_customary_name(const struct import *import, const char *path)
{
    struct arena *arena = import->simulation->world->arena;
    const char *name = regex_first(arena, "\\A(?:lib|_)(\\w+)\\.", path_name(path));
    return text_equal(name, "C") || text_equal(name, import->build->module);
}

// Python imports a file with its own tag in its name; any other may be a plug-in for a program.
static bool is_extension_module(struct arena *arena, const char *path)
{
    return regex_first(arena, "(\\.(?:abi3|cpython-[-\\w]+)\\.so)\\z", path);
}

// The binary that the import is taken to need: one of a customary name, else the largest that is
// no optional plug-in.
static const char *choose_main(const struct import *import, binary_list binaries)
{
    VEC_EACH (file, binaries) {
        if (has_customary_name(import, file->path))
            return file->path;
    }
    VEC_EACH (file, binaries) {
        if (binaries.count > 1 && !lacks_an_unrelated_library(import, file->path))
            return file->path;
    }
    return binaries.items[0].path;
}

// Whether the import goes on without the binary: its package opens it inside `try`, or it is a
// back end for CUDA that nothing links.
static bool is_dispensable(const struct import *import, const struct package *package,
                           const char *path)
{
    const struct world *world = import->simulation->world;
    const char *name = path_name(path);
    const char *stem = regex_first(world->arena, "\\A(\\w+)", name);
    const char *script = import_read(
        import, path_join(world->arena, path_parent(world->arena, path), "__init__.py"));
    text_list guarded = regex_all(
        world->arena, "^try:\\n((?:[ \\t].*\\n|\\n)++except.*\\n(?:[ \\t].*\\n|\\n)*+)", script);
    VEC_EACH (block, guarded) {
        if (stem &&
            regex_first(world->arena,
                        text_format(world->arena, "(?s)\\A.*\\b(%s)\\b.*^except", stem), *block) &&
            !regex_first(world->arena, "(?s)^except.*^\\h+(raise)\\b", *block))
            return true;
    }
    bool is_back_end = regex_first(world->arena, "\\A(lib.*[-_]cuda)", name);
    VEC_EACH (file, package->binaries) {
        struct binary *binary = is_back_end ? binary_at(world->tree, file->path) : NULL;
        is_back_end &= !binary || !text_list_has(binary_header(binary)->needed, name);
    }
    return is_back_end && package->binaries.count > 1;
}

static void doubt_symbol(const struct import *import, const char *path, const char *symbol)
{
    struct arena *arena = import->simulation->world->arena;
    simulation_give_up(import->simulation, path,
                       text_format(arena, "it needs `%s`, which no installed library defines",
                                   demangle(arena, symbol)));
}

// A lacking symbol is an error only where nothing that is not followed could supply it.
static struct object *open_linked(const struct import *import, const char *path)
{
    struct simulation *simulation = import->simulation;
    struct binary *binary = binary_at(simulation->world->tree, path);
    const char *symbol = binary_extends_torch(binary) ? NULL : load_definers(import, path);
    bool is_open = symbol && ((!is_extension_module(simulation->world->arena, path) &&
                               !text_starts_with(path_name(path), "_")) ||
                              package_may_supply_symbols(import));
    if (is_open)
        doubt_symbol(import, path, symbol);
    bool was_open = simulation->root->lacks_a_need;
    simulation->root->lacks_a_need |= is_open;
    struct object *object = import_open(import, path, 0);
    simulation->root->lacks_a_need = was_open;
    return object;
}

// Which of its other modules the package imports is not known.
static void open_other(const struct import *import, const char *path)
{
    struct simulation *simulation = import->simulation;
    if (loader_try_open(&simulation->loader, import->ctypes, path, 0, LOAD_OPTIONAL) ||
        !is_extension_module(simulation->world->arena, path))
        return;
    const char *symbol = load_definers(import, path);
    if (symbol)
        doubt_symbol(import, path, symbol);
    else
        loader_try_open(&simulation->loader, import->ctypes, path, 0, LOAD_OPTIONAL);
}

// Returns whether the binary that the import surely needs is damaged. The loader then says how.
static bool open_damaged_main(const struct import *import, const struct package *package)
{
    const struct world *world = import->simulation->world;
    VEC_EACH (file, package->binaries) {
        if ((package->binaries.count == 1 || has_customary_name(import, file->path)) &&
            is_for_this_python(import, file->path) && package_binary_damage(world, package, file) &&
            !loader_try_open(&import->simulation->loader, import->ctypes, file->path, 0,
                             LOAD_AT_START)) {
            import_open(import, file->path, 0);
            import->build->survives_failure = is_dispensable(import, package, file->path);
            return true;
        }
    }
    return false;
}

// A build that is named for an architecture, as sm90/ is, serves that one alone. For any other GPU
// the package takes its newest.
static binary_list in_order_for_gpu(const struct import *import, binary_list binaries, size_t start)
{
    const struct world *world = import->simulation->world;
    struct version cc = world->host.gpus.count ? world->host.gpus.items[0].cc : (struct version){0};
    const struct package_binary *first = binaries.items;
    int best = 0;
    VEC_EACH (file, binaries) {
        int named = version_parse(regex_first(world->arena, "(?<![a-z])sm_?(\\d+)", file->path + start)).part[0];
        named = named && named == 10 * cc.part[0] + cc.part[1] ? INT_MAX : named;
        first = named > best ? file : first;
        best = named > best ? named : best;
    }
    binary_list ordered = {0};
    VEC_PUSH(world->arena, ordered, *first);
    VEC_EACH (file, binaries) {
        if (file != first)
            VEC_PUSH(world->arena, ordered, *file);
    }
    return ordered;
}

// Of builds for several CUDAs, the package takes one that loads.
static struct object *open_main(const struct import *import, binary_list binaries)
{
    struct arena *arena = import->simulation->world->arena;
    const char *main = choose_main(import, binaries);
    size_t start = strlen(path_parent(arena, import->build->folder));
    const char *family = back_end_family(arena, main + start);
    struct loader *loader = &import->simulation->loader;
    binary_list ordered = in_order_for_gpu(import, binaries, start);
    VEC_EACH (file, ordered) {
        if (!family || !text_equal(back_end_family(arena, file->path + start), family))
            continue;
        // A build is not unfit for a symbol that another installed library supplies.
        if (!binary_extends_torch(binary_at(import->simulation->world->tree, file->path)))
            load_definers(import, file->path);
        if (loader_try_open(loader, import->ctypes, file->path, 0, LOAD_AT_START))
            return loader_find(loader, file->path);
    }
    return open_linked(import, main);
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

static void read_main(const struct import *import, struct object *main)
{
    struct build *build = import->build;
    const struct static_cudart *linked = simulation_static_cudart(import->simulation, main);
    if (!version_known(build->cuda))
        build->cuda = linked ? linked->version
                             : version_cut(library_name_version(import_links(import, main, "libcudart")), 1);
    if (binary_extends_torch(main->binary))
        read_torch_extension(import, main);
}

void general_open_main(const struct import *import, const char *path)
{
    struct object *main = open_linked(import, path);
    if (main)
        read_main(import, main);
}

// What the trace shows of a package's binaries that use CUDA, the largest first.
struct traced {
    binary_list sure;
    binary_list possible;
    bool has_extension;
    // Its code surely opens something by hand.
    bool opens;
    // Whatever it loads, it loads under `try`.
    bool is_caught;
};

static struct traced read_trace(const struct import *import, const struct package *package)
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
            bool is_imported = (*load)->kind == EVENT_EXTENSION && text_equal((*load)->name, file->path);
            is_sure |= is_imported && load_is_sure(reach, *load);
            is_caught &= !is_imported || (*load)->is_caught;
            is_named |= is_imported || (may_open && (*load)->kind == EVENT_LIBRARY_NAME &&
                                        string_names_binary((*load)->name, file->path));
        }
        if (!is_named || !telling_binary(world, file->path) || !is_for_this_python(import, file->path) ||
            feature_covers(package->name, file->path))
            continue;
        traced.is_caught &= is_caught;
        binary_list *list = is_sure ? &traced.sure : &traced.possible;
        VEC_PUSH(world->arena, *list, *file);
    }
    keep_largest(&traced.sure);
    keep_largest(&traced.possible);
    return traced;
}

static void open_others(const struct import *import, binary_list binaries)
{
    struct arena *arena = import->simulation->world->arena;
    size_t start = strlen(path_parent(arena, import->build->folder));
    VEC_EACH (file, binaries) {
        if (!back_end_family(arena, file->path + start))
            open_other(import, file->path);
    }
}

// One of them is taken to be needed.
static void open_one_of(const struct import *import, const struct package *package,
                        binary_list binaries, bool is_caught)
{
    struct object *main = open_main(import, binaries);
    open_others(import, binaries);
    if (!main)
        return;
    import->build->survives_failure = is_caught || text_equal(package->name, "xformers") ||
                                      is_dispensable(import, package, main->opened_as);
    read_main(import, main);
}

static void open_nvidia_libraries(const struct import *import)
{
    VEC_EACH (load, import->reach->loads) {
        if ((*load)->kind == EVENT_NVIDIA_LIBRARY && import_find_on_path(import, "cuda/pathfinder"))
            pathfinder_load(import, (*load)->name, load_is_sure(import->reach, *load) ? LOAD_AT_START : LOAD_OPTIONAL);
    }
}

// Without a program, any module of a package that the user has named may come to be imported.
static void note_the_rest(const struct import *import, const struct package *package, struct traced traced)
{
    struct simulation *simulation = import->simulation;
    struct arena *arena = simulation->world->arena;
    struct map loaded = {0};
    VEC_EACH (object, simulation->loader.map.objects)
        map_put(arena, &loaded, (*object)->opened_as, *object);
    VEC_EACH (file, traced.possible)
        map_put(arena, &loaded, file->path, file);
    binary_list rest = {0};
    VEC_EACH (file, package->binaries) {
        if (!map_get(&loaded, file->path) && !loader_find(&simulation->loader, path_name(file->path)) &&
            telling_binary(simulation->world, file->path) && is_for_this_python(import, file->path) &&
            !feature_covers(package->name, file->path))
            VEC_PUSH(arena, rest, *file);
    }
    if (rest.count)
        simulation_doubt(simulation, package->name,
                         text_format(arena, "its import does not load `%s`%s", path_name(rest.items[0].path),
                                     rest.count > 1 ? text_format(arena, " and %zu more of its binaries", rest.count - 1) : ""));
    keep_largest(&rest);
    struct loader_mark mark = loader_mark(&simulation->loader);
    VEC_EACH (file, rest) {
        if (!import->program && is_extension_module(arena, file->path))
            open_others(import, (binary_list){file, 1, 1});
    }
    loader_rewind(&simulation->loader, mark);
}

// Returns whether that settles what the package loads.
static bool open_traced(const struct import *import, const struct package *package, struct traced traced)
{
    bool is_needed = import->reach->is_direct || traced.opens;
    open_nvidia_libraries(import);
    if (!traced.sure.count && traced.possible.count && is_needed) {
        open_one_of(import, package, traced.possible, traced.is_caught);
        return true;
    }
    VEC_EACH (file, traced.sure)
        general_open_main(import, file->path);
    open_others(import, traced.possible);
    return traced.sure.count || !is_needed;
}

// pip lets the one that is installed later write over the other, and Python may take its file.
static bool is_overwritten(const struct import *import, const struct package *package, struct traced traced)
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
        if (import->reach->is_direct)
            note_the_rest(import, package, traced);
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
    if (process_build(process, package->name))
        return;
    const struct framework *framework = framework_named(package->name);
    VEC_PUSH(arena, process->builds,
             (struct build){package->name, framework ? framework->title : package->name,
                            .folder = path_join(arena, package->site, package->name), .is_emptied = true});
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

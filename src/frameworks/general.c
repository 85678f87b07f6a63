#include "frameworks/general.h"

#include "base/demangle.h"
#include "base/path.h"
#include "base/regex.h"
#include "frameworks/undefined.h"
#include "knowledge/libraries.h"
#include "process/app_folder.h"
#include "python/damage.h"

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
    return chief && chief != package && chief->info == package->info &&
           general_is_of_interest(world, chief);
}

static int by_size(const void *left, const void *right)
{
    uint64_t sizes[] = {((const struct package_binary *)left)->size,
                        ((const struct package_binary *)right)->size};
    return (sizes[0] < sizes[1]) - (sizes[0] > sizes[1]);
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
        if (!binary || !is_for_this_python(import, file->path))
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

// Of builds for several CUDAs, the package takes one that loads.
static struct object *open_main(const struct import *import, binary_list binaries)
{
    struct arena *arena = import->simulation->world->arena;
    const char *main = choose_main(import, binaries);
    size_t start = strlen(path_parent(arena, import->build->folder));
    const char *family = back_end_family(arena, main + start);
    struct loader *loader = &import->simulation->loader;
    VEC_EACH (file, binaries) {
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

static void import_package(const struct import *import)
{
    struct simulation *simulation = import->simulation;
    struct arena *arena = simulation->world->arena;
    struct build *build = import->build;
    const struct package *package = map_get(&import->packages->by_name, build->module);
    binary_list binaries = choose_binaries(import, package);
    const char *distribution = regex_first(arena, "/([\\w.]+)-[^/]*\\z", package->info);
    import_read_package(import, distribution ? distribution : "\\z", NULL);
    build->is_general = true;
    build->cudnn_demand = CUDNN_UNCHECKED;
    if (open_damaged_main(import, package))
        return;
    if (!binaries.count) {
        import_give_up(import, "binary for this Python");
        return;
    }
    if (!general_is_of_interest(simulation->world, package)) {
        loader_try_open(&simulation->loader, import->ctypes, binaries.items[0].path, 0,
                        LOAD_AT_START);
        simulation_doubt(simulation, build->module,
                         "of what its import loads, only its largest binary is checked");
        return;
    }
    if (import_is_on_windows(import))
        add_likely_dll_folders(import);
    bool extends_torch =
        binary_extends_torch(binary_at(simulation->world->tree, binaries.items[0].path));
    simulation->app = offer_libraries(import);
    struct object *main = open_main(import, binaries);
    VEC_EACH (file, binaries) {
        size_t start = strlen(path_parent(arena, build->folder));
        if (!back_end_family(arena, file->path + start))
            open_other(import, file->path);
    }
    simulation->app = NULL;
    if (!main)
        return;
    build->survives_failure =
        text_equal(build->module, "xformers") || is_dispensable(import, package, main->opened_as);
    const struct static_cudart *linked = simulation_static_cudart(simulation, main);
    build->cuda =
        linked ? linked->version
               : version_cut(library_name_version(import_links(import, main, "libcudart")), 1);
    if (extends_torch)
        read_torch_extension(import, main);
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

// Which of a package's binaries it needs, where its code does not settle that, and how each is
// opened.
#include "base/demangle.h"
#include "base/path.h"
#include "base/regex.h"
#include "frameworks/features.h"
#include "frameworks/package_binaries.h"
#include "frameworks/undefined.h"
#include "knowledge/libraries.h"
#include "process/app_folder.h"
#include "python/damage.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

// Some packages cache thousands of compiled kernels.
enum { MAX_OPENED = 12 };

struct binary *telling_binary(const struct world *world, const char *path)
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

static int by_size(const void *left, const void *right)
{
    uint64_t sizes[] = {((const struct package_binary *)left)->size,
                        ((const struct package_binary *)right)->size};
    return (sizes[0] < sizes[1]) - (sizes[0] > sizes[1]);
}

void keep_largest(binary_list *binaries)
{
    if (binaries->count)
        qsort(binaries->items, binaries->count, sizeof(*binaries->items), by_size);
    binaries->count = binaries->count < MAX_OPENED ? binaries->count : MAX_OPENED;
}

void doubt_if_too_many(const struct import *import, binary_list binaries)
{
    if (binaries.count > MAX_OPENED)
        simulation_doubt(
            import->simulation, import->build->module,
            text_format(import->simulation->world->arena,
                        "of its binaries that use CUDA, only the largest %d are checked",
                        MAX_OPENED));
}

// An extension module for another Python is never imported by this one.
bool is_for_this_python(const struct import *import, const char *path)
{
    struct arena *arena = import->simulation->world->arena;
    const char *minor = regex_first(arena, "\\.cp(?:ython-)?3(\\d+)", path_name(path));
    return !minor || text_equal(minor, regex_first(arena, "3\\.(\\d+)", import->python->tag));
}

// Those that use CUDA, or else all, and that no other of them needs; the largest first.
binary_list choose_binaries(const struct import *import, const struct package *package)
{
    const struct world *world = import->simulation->world;
    bool uses_cuda = general_is_of_interest(world, package);
    struct map needed = {0};
    binary_list all = {0};
    VEC_EACH (file, package->binaries) {
        struct binary *binary =
            uses_cuda ? telling_binary(world, file->path) : binary_at(world->tree, file->path);
        if (!binary || !is_for_this_python(import, file->path) ||
            feature_covers(package->name, file->path))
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
    if (uses_cuda)
        doubt_if_too_many(import, chosen);
    keep_largest(&chosen);
    chosen.count = uses_cuda || !chosen.count ? chosen.count : 1;
    return chosen;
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
bool is_extension_module(struct arena *arena, const char *path)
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
bool open_damaged_main(const struct import *import, const struct package *package)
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
        int named =
            version_parse(regex_first(world->arena, "(?<![a-z])sm_?(\\d+)", file->path + start))
                .part[0];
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

static void read_main(const struct import *import, struct object *main)
{
    struct build *build = import->build;
    const struct static_cudart *linked = simulation_static_cudart(import->simulation, main);
    if (!version_known(build->cuda))
        build->cuda =
            linked ? linked->version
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

void open_others(const struct import *import, binary_list binaries)
{
    struct arena *arena = import->simulation->world->arena;
    size_t start = strlen(path_parent(arena, import->build->folder));
    VEC_EACH (file, binaries) {
        if (!back_end_family(arena, file->path + start))
            open_other(import, file->path);
    }
}

// As `_C_cutlass_90a` does, it adds kernels that only one architecture can have.
static bool is_for_one_architecture(const struct import *import, const char *path)
{
    return regex_first(import->simulation->world->arena, "(_\\d{2,3}a\\.)", path_name(path));
}

// One of them is taken to be needed.
void open_one_of(const struct import *import, const struct package *package, binary_list binaries,
                 bool is_caught)
{
    binary_list common = {0};
    VEC_EACH (file, binaries) {
        if (!is_for_one_architecture(import, file->path))
            VEC_PUSH(import->simulation->world->arena, common, *file);
    }
    struct object *main = common.count ? open_main(import, common) : NULL;
    open_others(import, binaries);
    if (!main)
        return;
    import->build->survives_failure = is_caught || text_equal(package->name, "xformers") ||
                                      is_dispensable(import, package, main->opened_as);
    read_main(import, main);
}

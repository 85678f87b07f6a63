#include "frameworks/undefined.h"

#include "base/regex.h"

enum { MAX_DEFINERS = 8 };

static const char *first_undefined(const struct import *import, const char *path)
{
    struct loader *loader = &import->simulation->loader;
    struct loader_mark mark = loader_mark(loader);
    import_open(import, path, 0);
    const char *symbol = NULL;
    for (size_t i = mark.link_faults; !symbol && i < loader->map.link_faults.count; i++) {
        const struct link_fault *fault = &loader->map.link_faults.items[i];
        symbol = !fault->provider && !fault->version ? fault->symbol : NULL;
    }
    loader_rewind(loader, mark);
    return symbol;
}

static bool load_definer_in(const struct import *import, const struct package *package,
                            const char *symbol)
{
    struct simulation *simulation = import->simulation;
    VEC_EACH (file, package->binaries) {
        struct binary *binary = binary_at(simulation->world->tree, file->path);
        if (binary && !binary_header(binary)->problem && binary_exports(binary, symbol) &&
            loader_try_open(&simulation->loader, import->ctypes, file->path, OPEN_GLOBAL,
                            LOAD_AT_START)) {
            simulation_doubt(simulation, file->path,
                             "no file names it; the package is assumed to load it first");
            return true;
        }
    }
    return false;
}

static bool load_definer(const struct import *import, const char *symbol)
{
    if (load_definer_in(import, map_get(&import->packages->by_name, import->build->module), symbol))
        return true;
    VEC_EACH (lender, import->packages->lenders) {
        if (load_definer_in(import, *lender, symbol))
            return true;
    }
    return false;
}

const char *load_definers(const struct import *import, const char *path)
{
    struct simulation *simulation = import->simulation;
    const char *symbol = first_undefined(import, path);
    size_t gaps = tree_gaps(simulation->world->tree).count;
    for (int i = 0; symbol && i < MAX_DEFINERS && load_definer(import, symbol); i++)
        symbol = first_undefined(import, path);
    // A snapshot of an earlier release did not ask who defines it, and keeps the answer that it
    // had.
    if (!tree_excuse_gaps(simulation->world->tree, gaps))
        return symbol;
    simulation_doubt(simulation, path,
                     "the snapshot is too old to say which library has its symbols");
    simulation->root->lacks_a_need = true;
    return NULL;
}

bool package_may_supply_symbols(const struct import *import)
{
    const struct world *world = import->simulation->world;
    text_list scripts = tree_glob(world->tree, import->build->folder, "*.py");
    VEC_EACH (script, scripts) {
        if (regex_first(world->arena, "(RTLD_GLOBAL|RTLD_LAZY)",
                        tree_read_text(world->tree, world->arena, *script)))
            return true;
    }
    return false;
}

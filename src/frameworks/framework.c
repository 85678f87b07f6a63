// Runs a recipe in a simulated Python.
#include "frameworks/framework.h"

#include "base/path.h"
#include "base/regex.h"
#include "frameworks/features.h"
#include "loader/windows.h"
#include "python/damage.h"

static bool holds_python(const struct loader *loader)
{
    VEC_EACH (object, loader->map.objects) {
        if (binary_exports((*object)->binary, "Py_Initialize"))
            return true;
    }
    return false;
}

static struct object *open_extension(struct simulation *simulation, const struct python *python,
                                     const char *pattern)
{
    text_list files = tree_glob(simulation->world->tree, python->stdlib, pattern);
    if (!files.count)
        return NULL;
    if (loader_try_open(&simulation->loader, simulation->root, files.items[0], 0, LOAD_AT_START))
        return loader_find(&simulation->loader, files.items[0]);
    simulation_give_up(simulation, files.items[0],
                       "this part of Python does not load, and most frameworks import it");
    return NULL;
}

// There it is a call's flags that count, and not who makes it. Returns the caller for ctypes.
static struct object *prepare_on_windows(struct simulation *simulation, const struct python *python)
{
    VEC_EACH (folder, python->dll_folders)
        loader_add_dll_folder(&simulation->loader, *folder);
    struct object *ctypes = ARENA_NEW(simulation->world->arena, struct object);
    *ctypes = *simulation->root;
    ctypes->usual_flags = python->ctypes_flags;
    return ctypes;
}

struct import import_prepare(struct simulation *simulation, const struct python *python,
                             const struct packages *packages, const char *id)
{
    simulation->python = python;
    simulation_start(simulation, id, python->program);
    simulation->process.user_site = python->user_site;
    const struct world *world = simulation->world;
    struct object *root = simulation->root;
    // A wrapper that starts the real interpreter does not define what extensions import.
    root->lacks_a_need |= world->system == SYSTEM_LINUX && !holds_python(&simulation->loader);
    const char *problem = executable_problem_on(root->header, world->system);
    bool is_lost = problem && !binary_shebang(root->binary);
    if (problem)
        (is_lost ? simulation_give_up : simulation_doubt)(
            simulation, python->program,
            text_format(world->arena, "it is %s, so the interpreter's own search path is not known",
                        problem));
    if (world->system == SYSTEM_WINDOWS)
        return (struct import){simulation, python, packages,
                               .ctypes = prepare_on_windows(simulation, python)};
    struct object *ctypes = open_extension(simulation, python, "lib-dynload/_ctypes.*so");
    open_extension(simulation, python, "lib-dynload/zlib.*so");
    return (struct import){simulation, python, packages,
                           .ctypes = ctypes ? ctypes : simulation->root};
}

// pip falls back to the user site when it may not write, and a conda environment reads that first.
static const char *hidden_copy(const struct import *import, const char *folder)
{
    const struct world *world = import->simulation->world;
    const struct python *python = import->python;
    if (!python->user_site || !path_is_under(folder, python->user_site))
        return NULL;
    VEC_EACH (site, python->sites) {
        const char *copy = path_join(world->arena, *site, path_name(folder));
        if (*site != python->user_site &&
            tree_exists(world->tree, path_join(world->arena, copy, "__init__.py")))
            return copy;
    }
    return NULL;
}

// Python finds a module by listing its folder. This asks nothing new of a snapshot.
static void doubt_if_hidden(struct simulation *simulation, const char *folder)
{
    struct tree *tree = simulation->world->tree;
    const struct listing *listing = tree_find(tree, folder)->listing;
    if (!listing || !listing->was_refused || tree_read_error_at(tree, folder))
        return;
    simulation_give_up(simulation, folder, "it cannot be read by this user");
}

// A recipe follows only some of a framework's files, and the program may come to any of them.
static void doubt_damage(const struct import *import, const struct framework *framework,
                         const char *folder)
{
    const struct world *world = import->simulation->world;
    doubt_list *doubts = &import->simulation->process.doubts;
    doubt_damaged_scripts(world, import->packages, folder, doubts);
    VEC_EACH (package, import->packages->list) {
        if (text_equal((*package)->name, framework->module) ||
            (framework->parts && framework_has_part(world->arena, framework, (*package)->name)))
            doubt_damaged_binaries(world, *package, doubts);
    }
}

// Python takes a folder without one for an empty package.
static bool lacks_init(const struct import *import, const struct framework *framework)
{
    const struct world *world = import->simulation->world;
    return framework_named(framework->module) && !framework->sign &&
           !python_find_module(world, import->python, framework->module);
}

static void look_for_landmark(const struct import *import, struct landmark landmark)
{
    const struct build *build = import->build;
    if (build->is_cpu_only || build->other_vendor ||
        !version_at_least(build->version, version_parse(landmark.since)))
        return;
    struct tree *tree = import->simulation->world->tree;
    size_t gaps = tree_gaps(tree).count;
    const char *source = import_read(import, landmark.file);
    if (!tree_excuse_gaps(tree, gaps) && !text_contains(source, landmark.text))
        import_presume(import, landmark.file,
                       text_format(tree->arena, "`%s`", text_trim(tree->arena, landmark.text)));
}

void import_framework(struct import import, const struct framework *framework, const char *folder)
{
    const struct world *world = import.simulation->world;
    struct process *process = &import.simulation->process;
    if (process_build(process, framework->module))
        return;
    const char *first =
        framework->after && !process_build(process, framework->after)
            ? framework_find(world, import.python, framework_named(framework->after))
            : NULL;
    if (first && tree_is_folder(world->tree, first)) {
        import_framework(import, framework_named(framework->after), first);
        process->builds.items[process->builds.count - 1].is_implied = true;
    }
    VEC_PUSH(world->arena, process->builds,
             (struct build){.module = framework->module,
                            .title = framework->title,
                            .folder = folder,
                            .adds_folders = import.python->adds_folders,
                            .hides = hidden_copy(&import, folder)});
    import.build = &process->builds.items[process->builds.count - 1];
    import.simulation->loader.phase = process->builds.count;
    // delvewheel moves a wheel's DLLs to a folder beside it, and has its __init__.py add that.
    if (import_is_on_windows(&import))
        import_add_dll_folders(&import, path_parent(world->arena, folder),
                               regex_first(world->arena, "os\\.pardir, '([\\w.]+\\.libs)'",
                                           import_read(&import, "__init__.py")));
    if (framework->is_only_for_linux && world->system != SYSTEM_LINUX) {
        simulation_give_up(import.simulation, folder,
                           text_format(world->arena, "how it loads on %s is not known",
                                       SYSTEMS[world->system].title));
        return;
    }
    if (lacks_init(&import, framework))
        import_give_up(&import, "`__init__.py`; reinstall it");
    const struct build *torch = framework->after ? process_build(process, "torch") : NULL;
    if (torch && torch->other_vendor) {
        import.build->other_vendor = torch->other_vendor;
        return;
    }
    framework->import(&import);
    check_features(&import);
    look_for_landmark(&import, framework->landmark);
    if (!import.build->other_vendor)
        doubt_damage(&import, framework, folder);
    doubt_if_hidden(import.simulation, folder);
    doubt_if_hidden(import.simulation, path_parent(world->arena, folder));
    import.build->is_newer_than_known =
        version_below(version_parse(framework->newest), version_cut(import.build->version, 2));
    if (import.build->is_newer_than_known && !import.build->is_cpu_only &&
        !import.build->other_vendor)
        simulation_doubt(
            import.simulation, import.build->folder,
            text_format(world->arena,
                        "it is newer than %s %s, and is assumed to load in the same way",
                        framework->title, framework->newest));
}

void import_finish(struct import import)
{
    struct simulation *simulation = import.simulation;
    for (size_t i = 0; i < simulation->process.builds.count; i++) {
        import.build = &simulation->process.builds.items[i];
        simulation->loader.phase = i + 1;
        const struct framework *framework = framework_named(import.build->module);
        if (framework && framework->use && !import.build->other_vendor &&
            !import.build->is_emptied &&
            (!framework->is_only_for_linux || simulation->world->system == SYSTEM_LINUX))
            framework->use(&import);
    }
}

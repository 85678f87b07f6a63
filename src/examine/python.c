// A Python: one process for the imports that were named, or else one for each GPU package.
#include "base/path.h"
#include "examine/examiner.h"
#include "examine/requirements.h"
#include "frameworks/general.h"
#include "loader/windows.h"
#include "python/damage.h"
#include "python/script.h"

#include <string.h>

enum { MAX_MODULES = 1000 }; // the work on each looks at all the others

static const char *import_module(struct import import, const char *module, bool is_named)
{
    struct simulation *simulation = import.simulation;
    const struct world *world = simulation->world;
    const struct framework *framework = framework_named(module);
    const struct package *package = map_get(&import.packages->by_name, module);
    const char *found = framework ? framework_find(world, import.python, framework)
                                  : python_find_module(world, import.python, module);
    // flash_attn keeps its binary in flash_attn_2_cuda.
    const char *start = text_format(world->arena, "%s-", module);
    for (size_t i = 0; !package && found && i < import.packages->list.count; i++) {
        const struct package *other = import.packages->list.items[i];
        package = other->info && text_starts_with(path_name(other->info), start) ? other : NULL;
    }
    if (!found && framework)
        return text_format(world->arena, "`%s` has no module `%s`", import.python->executable,
                           module);
    if (framework && !tree_is_folder(world->tree, found))
        simulation_give_up(simulation, found,
                           text_format(world->arena, "it hides the package `%s`", module));
    else if (framework)
        import_framework(import, framework, found);
    else if (package)
        general_import(import, package, is_named && !found);
    else if (python_has_module(world, import.python, module))
        simulation_doubt(simulation, module, "what its import loads is not known");
    else
        simulation_give_up(simulation, module, "no such module was found");
    return NULL;
}

static const char *examine_imports(struct examiner *examiner, const struct python *python,
                                   const struct packages *packages, text_list modules,
                                   bool is_incidental)
{
    if (examiner->examination->refusal)
        return NULL;
    struct simulation *simulation = examiner_simulate(examiner, NULL);
    struct import import = import_prepare(simulation, python, packages,
                                          text_join(examiner->world->arena, modules, ","));
    VEC_EACH (folder, examiner->dll_folders)
        loader_add_dll_folder(&simulation->loader, *folder);
    simulation->process.is_incidental = is_incidental;
    VEC_EACH (module, modules) {
        const char *error = import_module(import, *module, examiner->names_imports);
        if (error)
            return error;
    }
    import_finish(import);
    examiner_finish(examiner, simulation);
    // The requirements of a wheel that is the target are pip's to meet, when it installs the wheel.
    struct examination *examination = examiner->examination;
    if (!examiner->world->wheel && !is_incidental)
        find_unmet_requirements(examiner->world, python,
                                !examiner->names_imports && !examiner->observation,
                                &examination->processes.items[examination->processes.count - 1]);
    return NULL;
}

// A package whose binary cannot be read may be one that uses CUDA, and is then in no process.
static void doubt_unseen_packages(struct examiner *examiner, const struct python *python,
                                  const struct packages *packages)
{
    const struct world *world = examiner->world;
    doubt_list *doubts = &examiner->examination->doubts;
    doubts_append(world->arena, doubts, packages->doubts);
    VEC_EACH (package, packages->list) {
        const struct framework *framework = framework_owning(world->arena, (*package)->name);
        // Of NVIDIA's libraries, only those matter that a process loads.
        if (text_equal((*package)->name, "nvidia") || !wheel_affects(world, (*package)->name) ||
            (framework && framework_find(world, python, framework)))
            continue;
        if (framework || !general_is_of_interest(world, *package) ||
            general_is_a_side_package(world, packages, *package))
            doubt_damaged_binaries(world, *package, doubts);
    }
}

static void examine_script(struct examiner *examiner, const struct python *python)
{
    const struct world *world = examiner->world;
    size_t gaps = tree_gaps(world->tree).count;
    struct script_imports imports = script_read_imports(
        world->arena, tree_read_text(world->tree, world->arena, python->script));
    tree_excuse_gaps(world->tree, gaps);
    struct process process = {.id = path_name(python->script),
                              .program = python->executable,
                              .environment = world->environment};
    // Code that runs at start-up may make any module importable.
    VEC_EACH (module, imports.certain) {
        if (!python_has_module(world, python, *module))
            text_list_add_once(world->arena,
                               python->doubts.count ? &imports.possible : &process.absent_modules,
                               *module);
    }
    VEC_EACH (module, imports.possible) {
        if (!python_has_module(world, python, *module) &&
            !text_list_has(process.absent_modules, *module))
            doubt_add_vital(world->arena, &examiner->examination->doubts, python->script,
                            text_format(world->arena,
                                        "it may import `%s`, which this Python does not have",
                                        *module));
    }
    if (process.absent_modules.count)
        VEC_PUSH(world->arena, examiner->examination->processes, process);
}

// A snapshot from before a recipe was written did not look for its framework. The ranked ones have
// always been looked for, so their gaps still show a Python that was not recorded.
static bool is_installed(const struct world *world, const struct python *python,
                         const struct framework *framework)
{
    size_t gaps = tree_gaps(world->tree).count;
    bool is_there = framework_find(world, python, framework);
    if (!is_there && !framework->rank)
        tree_excuse_gaps(world->tree, gaps);
    return is_there;
}

static void examine_each(struct examiner *examiner, const struct python *python,
                         const struct packages *packages)
{
    const struct world *world = examiner->world;
    text_list chief = {0};
    text_list incidental = {0};
    for (const struct framework *const *framework = frameworks(); *framework; framework++) {
        if (!is_installed(world, python, *framework) || !wheel_affects(world, (*framework)->module))
            continue;
        bool is_incidental =
            (*framework)->is_incidental && (*framework)->is_incidental(world, python);
        text_list_add_once(world->arena, is_incidental ? &incidental : &chief,
                           (*framework)->module);
    }
    VEC_EACH (package, packages->list) {
        if (wheel_affects(world, (*package)->name) && general_is_of_interest(world, *package) &&
            !general_is_a_side_package(world, packages, *package))
            VEC_PUSH(world->arena, chief, (*package)->name);
    }
    doubt_unseen_packages(examiner, python, packages);
    if (chief.count > MAX_MODULES)
        examiner->examination->refusal = text_format(
            world->arena,
            "`%s` passes the limit of %d packages that use CUDA; name some with --import",
            python->executable, MAX_MODULES);
    VEC_EACH (module, chief)
        examine_imports(examiner, python, packages, (text_list){module, 1, 1}, false);
    VEC_EACH (module, incidental)
        examine_imports(examiner, python, packages, (text_list){module, 1, 1}, chief.count > 0);
    if (!chief.count && !incidental.count && !world->wheel)
        examiner_doubt(examiner, python->executable,
                       "it has no GPU framework, and no package with CUDA in it");
}

// The frameworks of which a real process has mapped a file, in that order, and if it failed
// the extensions of PyTorch. Any other package's files are taken as they were seen.
static text_list observed_imports(const struct examiner *examiner, const struct python *python,
                                  const struct packages *packages)
{
    const struct world *world = examiner->world;
    text_list modules = {0};
    VEC_EACH (file, examiner->observation->files) {
        VEC_EACH (entry, python->path) {
            const char *site = tree_find(world->tree, *entry)->path;
            const char *rest = path_is_under(file->path, site) ? file->path + strlen(site) + 1 : "";
            const char *top = text_copy(world->arena, rest, strcspn(rest, "/."));
            const struct framework *framework = *rest ? framework_owning(world->arena, top) : NULL;
            if (!framework && map_get(&packages->by_name, top) &&
                binary_at(world->tree, file->path) &&
                binary_extends_torch(binary_at(world->tree, file->path)))
                text_list_add_once(world->arena, &modules, top);
            // A process may well use Numba or Triton without their CUDA.
            if (framework && !framework->is_incidental && framework_find(world, python, framework))
                text_list_add_once(world->arena, &modules, framework->module);
        }
    }
    return modules;
}

static void describe_python(struct examiner *examiner, const struct python *python)
{
    const struct world *world = examiner->world;
    examiner->examination->subject =
        text_format(world->arena, "python %s", python->tag + strlen("python"));
    examiner->examination->python = python;
    examiner->examination->path = python->venv ? python->venv : python->prefix;
    const char *active = world_variable(world, "CONDA_PREFIX");
    if (!python->venv &&
        tree_exists(world->tree, path_join(world->arena, python->prefix, "conda-meta")) &&
        !(text_is_set(active) && tree_find(world->tree, world_path(world, active)) ==
                                     tree_find(world->tree, python->prefix)))
        examiner->examination->inactive_conda = python->prefix;
    doubts_append(world->arena, &examiner->examination->doubts, python->doubts);
}

const char *examine_python(struct examiner *examiner, struct python_start start, text_list imports)
{
    const struct world *world = examiner->world;
    struct python *python = ARENA_NEW(world->arena, struct python);
    struct packages *packages = ARENA_NEW(world->arena, struct packages);
    python_read(world, start, python);
    if (python->problem)
        return python->problem;
    if (!examiner->observation)
        describe_python(examiner, python);
    if (!examiner_models_loader_of(examiner, python->program))
        return NULL;
    if (examiner->observation && examiner->observation->has_failed)
        python_read_packages(world, python, packages);
    if (examiner->observation)
        return examine_imports(examiner, python, packages,
                               observed_imports(examiner, python, packages), false);
    bool needs_packages = !imports.count;
    VEC_EACH (module, imports)
        needs_packages |= !framework_named(*module);
    size_t gaps = tree_gaps(world->tree).count;
    python_read_packages(world, python, packages);
    if (!needs_packages)
        tree_excuse_gaps(world->tree, gaps);
    examiner->names_imports = imports.count;
    if (imports.count)
        return examine_imports(examiner, python, packages, imports, false);
    if (python->script)
        examine_script(examiner, python);
    examine_each(examiner, python, packages);
    return NULL;
}

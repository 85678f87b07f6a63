// A Python: what its program imports, what the user names, or else each of its GPU packages.
#include "base/path.h"
#include "base/regex.h"
#include "examine/imports.h"
#include "frameworks/general.h"
#include "python/project.h"

#include <string.h>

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
    if (!examiner->examination->project.prefix)
        examiner->examination->project = project_of_environment(world, examiner->examination->path);
}

// A recipe is for a whole framework, so the name of a part of one stands for it.
static text_list whole_frameworks(const struct importer *importer, text_list imports)
{
    struct arena *arena = importer->examiner->world->arena;
    text_list modules = {0};
    VEC_EACH (name, imports) {
        const char *top = text_copy(arena, *name, strcspn(*name, "."));
        text_list_add_once(
            arena, &modules,
            framework_named(top) && !text_equal(*name, importer->program_id) ? top : *name);
    }
    return modules;
}

static void trace_program(struct importer *importer, struct python_start start)
{
    const struct world *world = importer->examiner->world;
    const char *name = start.module ? start.module : start.script ? start.script : start.project;
    if (!name)
        return;
    enum start_kind kind = start.module   ? START_MODULE
                           : start.script ? START_SCRIPT
                                          : START_PROJECT;
    importer->program = trace_of(world, importer->python, importer->packages, kind, name);
    // A comma parts the imports of a process.
    if (start.module)
        importer->program_id = text_format(world->arena, "-m %s", name);
    else if (start.script)
        importer->program_id = regex_replaced(world->arena, ",", path_name(name), " ");
}

static bool has_builds(const struct examination *examination)
{
    VEC_EACH (process, examination->processes) {
        if (process->builds.count && !process->is_incidental)
            return true;
    }
    return false;
}

// An import that loads nothing itself would only stand in the way of the optional ones after it.
static void drop_idle_start(struct examiner *examiner)
{
    struct examination *examination = examiner->examination;
    const struct process *first = examination->processes.items;
    if (!examination->processes.count || first->builds.count || first->absent_modules.count ||
        first->uses_cuda || !has_builds(examination))
        return;
    doubts_append(examiner->world->arena, &examination->doubts, first->doubts);
    examination->processes.items++;
    examination->processes.count--;
    examination->processes.capacity--;
}

// Keras and spaCy choose a framework when they run, so one that works earns them no `ok`.
static void doubt_choice(struct examiner *examiner, const char *what)
{
    struct arena *arena = examiner->world->arena;
    text_list choices = {0};
    VEC_EACH (process, examiner->examination->processes) {
        if (process->is_incidental)
            VEC_PUSH(arena, choices, process->id);
    }
    if (choices.count && !has_builds(examiner->examination))
        doubt_add_vital(
            arena, &examiner->examination->doubts, text_format(arena, "`%s`", what),
            text_format(
                arena,
                "it chooses only when it runs whether to use `%s`; to check that, add --import %s",
                text_join(arena, choices, "` or `"), choices.items[0]));
}

static const char *examine_named(struct importer *importer, text_list modules)
{
    const char *error = examine_imports(importer, modules, NEED_SURE);
    for (size_t i = 0; !error && i < modules.count; i++)
        examine_reaches(importer, trace_of_import(importer, modules.items[i]));
    drop_idle_start(importer->examiner);
    doubt_choice(importer->examiner, text_join(importer->examiner->world->arena, modules, ","));
    return error;
}

static const char *examine_program(struct importer *importer, struct python_start start)
{
    struct examiner *examiner = importer->examiner;
    const struct world *world = examiner->world;
    const struct trace *trace = importer->program;
    if (trace->lacks_its_start)
        return text_format(world->arena, "`%s` has no module `%s`", importer->python->executable,
                           start.module);
    // A command such as `jupyter` or `pytest` goes on to run code that it does not name.
    bool may_run_anything =
        !start.script || trace->is_blank || python_runs_command(importer->python);
    if (trace->is_unrecorded ||
        (may_run_anything && !reaches_of(world, importer->python, trace).count)) {
        examine_absences(importer, trace,
                         importer->program_id ? importer->program_id : path_name(start.project));
        importer->is_named = false;
        // A project whose code names no GPU package may yet be run through one of their commands.
        bool has_code = start.project && !trace->is_blank && !trace->is_unrecorded;
        examine_each_package(importer, has_code ? NEED_OPTIONAL : NEED_SURE);
        return NULL;
    }
    if (importer->program_id)
        return examine_named(importer, (text_list){&importer->program_id, 1, 1});
    examine_reaches(importer, trace);
    doubt_choice(examiner, path_name(start.project));
    examine_absences(importer, trace, path_name(start.project));
    if (trace->is_cut_short)
        doubt_add_vital(world->arena, &examiner->examination->doubts, start.project,
                        "its scripts pass the limits of what is followed; name one of them");
    return NULL;
}

const char *examine_python(struct examiner *examiner, struct python_start start, text_list imports)
{
    const struct world *world = examiner->world;
    struct python *python = ARENA_NEW(world->arena, struct python);
    struct packages *packages = ARENA_NEW(world->arena, struct packages);
    struct importer importer = {examiner, python, .packages = packages};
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
        return examine_imports(&importer, observed_imports(examiner, python, packages), NEED_SURE);
    bool needs_packages = !imports.count;
    VEC_EACH (module, imports)
        needs_packages |= !framework_named(*module);
    size_t gaps = tree_gaps(world->tree).count;
    python_read_packages(world, python, packages);
    if (!needs_packages)
        tree_excuse_gaps(world->tree, gaps);
    trace_program(&importer, start);
    importer.is_named = imports.count || importer.program;
    if (imports.count)
        return examine_named(&importer, whole_frameworks(&importer, imports));
    if (importer.program)
        return examine_program(&importer, start);
    examine_each_package(&importer, NEED_SURE);
    return NULL;
}

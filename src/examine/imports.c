#include "examine/imports.h"

#include "base/path.h"
#include "examine/requirements.h"
#include "frameworks/features.h"
#include "frameworks/general.h"
#include "loader/windows.h"
#include "python/damage.h"

#include <string.h>

// The work on each looks at all the others.
enum { MAX_PROCESSES = 1000 };

const struct trace *trace_of_import(const struct importer *importer, const char *module)
{
    const struct world *world = importer->examiner->world;
    if (text_equal(module, importer->program_id))
        return importer->program;
    // A recipe says all that its framework loads, and a real process has shown what it does.
    if (framework_named(module) || importer->examiner->observation)
        return ARENA_NEW(world->arena, struct trace);
    return trace_of(world, importer->python, importer->packages, START_IMPORT,
                    text_join(world->arena, text_words(world->arena, module, "/"), "."));
}

static bool is_emptied(const struct import *import, const struct package *package)
{
    return package && package_is_emptied(import->simulation->world, import->packages, package);
}

// flash_attn keeps its binary in flash_attn_2_cuda. Of several such, any one may be the one.
static const struct package *only_package_of(const struct packages *packages,
                                             const char *info_start)
{
    const struct package *found = NULL;
    VEC_EACH (other, packages->list) {
        if (!(*other)->info || !text_starts_with(path_name((*other)->info), info_start))
            continue;
        if (found)
            return NULL;
        found = *other;
    }
    return found;
}

// `is_followed` says that its code has led to something, so that it need not have binaries itself.
static const char *import_module(struct import import, const char *module, bool is_named,
                                 bool is_followed)
{
    struct simulation *simulation = import.simulation;
    const struct world *world = simulation->world;
    const struct framework *framework = framework_named(module);
    const struct package *package = map_get(&import.packages->by_name, module);
    if (process_build(&simulation->process, module))
        return NULL;
    if (is_emptied(&import, package)) {
        import_emptied(import, package);
        return NULL;
    }
    const char *found = framework ? framework_find(world, import.python, framework)
                                  : python_find_module(world, import.python, module);
    if (!package && found && !is_followed)
        package = only_package_of(import.packages, text_format(world->arena, "%s-", module));
    if (!found && framework)
        return text_format(world->arena, "`%s` has no module `%s`", import.python->executable,
                           module);
    if (framework && !tree_is_folder(world->tree, found))
        simulation_give_up(simulation, found,
                           text_format(world->arena, "it hides the package `%s`", module));
    else if (framework)
        import_framework(import, framework, found);
    else if (package && (import.reach || !is_followed || general_is_of_interest(world, package)))
        general_import(import, package, is_named && !found);
    else if (found && package_has_features(module))
        general_import(import, &(struct package){module, .site = path_parent(world->arena, found)},
                       false);
    else if (is_followed)
        return NULL;
    else if (python_has_module(world, import.python, module))
        simulation_doubt(simulation, module,
                         "its import is not seen to load anything that uses CUDA");
    else
        simulation_give_up(simulation, module, "no such module was found");
    return NULL;
}

// With `is_in_order`, the imports before it in the process are those of the real one.
static void import_reach(const struct importer *importer, struct import import,
                         const struct reach *reach, bool is_in_order)
{
    import.reach = reach;
    import.is_brought_along =
        !reach->is_direct ||
        (!importer->is_named && is_brought_along(importer, reach->package, true));
    const struct package *package = map_get(&import.packages->by_name, reach->package);
    // A package that is imported for its Python alone is no part of the picture.
    if (reach->is_direct || reach->loads.count || framework_named(reach->package) ||
        package_has_features(reach->package) || is_emptied(&import, package))
        import_module(import, reach->package, is_in_order && reach->is_direct, true);
}

static const char *import_traced(const struct importer *importer, struct import import,
                                 const char *module)
{
    const struct world *world = import.simulation->world;
    struct process *process = &import.simulation->process;
    const struct trace *trace = trace_of_import(importer, module);
    reach_list reaches = reaches_of(world, import.python, trace);
    size_t earlier = process->builds.count;
    bool is_in_order = importer->program ? trace == importer->program : importer->is_named;
    VEC_EACH (reach, reaches) {
        if ((*reach)->need == NEED_SURE)
            import_reach(importer, import, *reach, is_in_order);
    }
    find_absent_modules(importer, trace, process);
    if (trace->is_cut_short)
        simulation_give_up(import.simulation, module,
                           "its imports pass the limits of what is followed");
    process->is_traced |= reaches.count || trace == importer->program;
    process->is_program |= trace == importer->program;
    if (trace == importer->program)
        return NULL;
    const char *top = text_copy(world->arena, module, strcspn(module, "."));
    const char *error = import_module(import, top, is_in_order, reaches.count);
    for (size_t i = earlier; i < process->builds.count; i++)
        process->builds.items[i].is_implied = !text_equal(process->builds.items[i].module, top);
    return error;
}

static struct import start_process(const struct importer *importer, const char *id, enum need need)
{
    struct examiner *examiner = importer->examiner;
    struct simulation *simulation = examiner_simulate(examiner, NULL);
    struct import import = import_prepare(simulation, importer->python, importer->packages, id);
    VEC_EACH (folder, examiner->dll_folders)
        loader_add_dll_folder(&simulation->loader, *folder);
    simulation->process.is_incidental = need == NEED_ASIDE;
    simulation->process.is_optional = need == NEED_OPTIONAL;
    import.program = importer->program;
    return import;
}

void refuse_too_many(const struct importer *importer, size_t processes)
{
    if (processes > MAX_PROCESSES)
        importer->examiner->examination->refusal = text_format(
            importer->examiner->world->arena,
            "`%s` passes the limit of %d packages that use CUDA; name some with --import",
            importer->python->executable, MAX_PROCESSES);
}

static void finish_process(const struct importer *importer, struct import import)
{
    struct examiner *examiner = importer->examiner;
    struct examination *examination = examiner->examination;
    import_finish(import);
    examiner_finish(examiner, import.simulation);
    struct process *process = &examination->processes.items[examination->processes.count - 1];
    // The requirements of a wheel that is the target are pip's to meet, when it installs the wheel.
    if (!examiner->world->wheel && !process->is_incidental)
        find_unmet_requirements(examiner->world, importer->python,
                                !importer->is_named && !examiner->observation, process);
    refuse_too_many(importer, examination->processes.count);
}

const char *examine_imports(const struct importer *importer, text_list modules, enum need need)
{
    if (importer->examiner->examination->refusal)
        return NULL;
    struct import import =
        start_process(importer, text_join(importer->examiner->world->arena, modules, ","), need);
    VEC_EACH (module, modules) {
        const char *error = import_traced(importer, import, *module);
        if (error)
            return error;
    }
    finish_process(importer, import);
    return NULL;
}

void examine_absences(const struct importer *importer, const struct trace *trace, const char *id)
{
    struct examiner *examiner = importer->examiner;
    struct process process = {.id = id,
                              .program = importer->python->executable,
                              .environment = examiner->world->environment};
    find_absent_modules(importer, trace, &process);
    if (process.absent_modules.count)
        VEC_PUSH(examiner->world->arena, examiner->examination->processes, process);
    else
        doubts_append(examiner->world->arena, &examiner->examination->doubts, process.doubts);
}

bool examination_imports(const struct examination *examination, const char *module)
{
    VEC_EACH (process, examination->processes) {
        if (process_build(process, module))
            return true;
    }
    return false;
}

static void examine_reach(const struct importer *importer, const struct reach *reach)
{
    const struct examination *examination = importer->examiner->examination;
    enum need need = reach->need;
    if (examination->refusal || examination_imports(examination, reach->package))
        return;
    const char *module = reach->package;
    if (reach->is_direct && need != NEED_ASIDE) {
        examine_imports(importer, (text_list){&module, 1, 1}, need);
        return;
    }
    struct import import = start_process(importer, module, need);
    import_reach(importer, import, reach, false);
    if (import.simulation->process.builds.count)
        finish_process(importer, import);
}

void examine_reaches(const struct importer *importer, const struct trace *trace)
{
    reach_list reaches = reaches_of(importer->examiner->world, importer->python, trace);
    for (enum need need = NEED_SURE; need <= NEED_ASIDE; need++) {
        for (int pass = 0; pass < 2; pass++) {
            VEC_EACH (reach, reaches) {
                if ((*reach)->need == need && (*reach)->is_direct == !pass)
                    examine_reach(importer, *reach);
            }
        }
    }
}

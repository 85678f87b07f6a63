// Modules that a program imports, and that its Python does not have.
#include "base/path.h"
#include "examine/imports.h"
#include "knowledge/gpus.h"
#include "python/distributions.h"

enum { MAX_REPORTED = 50 };

// Start-up code may make any module importable.
static bool runs_code_at_start(const struct python *python)
{
    return python->doubts.count;
}

// Finds the requirement that is not installed, and is named as the module is or else the only one.
static void find_requirement(const struct importer *importer, struct absent_module *absent,
                             bool must_match)
{
    const struct world *world = importer->examiner->world;
    const char *folder = python_find_module(world, importer->python, absent->by);
    const char *metadata = NULL;
    if (!folder)
        return;
    absent->owner =
        owner_of_package(importer->examiner->owners, folder,
                         text_format(world->arena, "%s(?:_python)?", absent->by), NULL, &metadata);
    const struct distributions *all = python_distributions(world, importer->python, false);
    const char *name = normal_package_name(world->arena, absent->name);
    const struct requirement *found = NULL;
    size_t lacking = 0;
    VEC_EACH (demand, all->demands) {
        if (!demand->is_certain || map_get(&all->by_name, demand->requirement.name) ||
            !text_equal(demand->by->name,
                        absent->owner.package
                            ? normal_package_name(world->arena, absent->owner.package)
                            : NULL))
            continue;
        found = &demand->requirement;
        lacking = text_equal(found->name, name) ? 1 : lacking + 1;
        if (text_equal(found->name, name))
            break;
    }
    if (lacking == 1 && (!must_match || text_equal(found->name, name)))
        absent->requirement = text_format(world->arena, "%s%s", found->name, found->specifiers);
}

void find_absent_modules(const struct importer *importer, const struct trace *trace,
                         struct process *process)
{
    const struct world *world = importer->examiner->world;
    struct arena *arena = world->arena;
    // pip would install what a wheel requires along with it.
    if (world->wheel)
        return;
    struct map reported = {0};
    for (size_t i = trace->events.count; i--;) {
        const struct event *event = &trace->events.items[i];
        if (event->kind == EVENT_ABSENT && !map_get(&reported, event->package))
            map_put(arena, &reported, event->package, (void *)event);
    }
    size_t asked = 0;
    VEC_EACH (event, trace->events) {
        // A module that the command line names is dealt with where it is imported.
        if (event->kind != EVENT_ABSENT || map_get(&reported, event->package) != event ||
            !*event->name || (trace->is_unrecorded && !is_gpu_module(event->package)) ||
            (++asked > MAX_REPORTED && !is_gpu_module(event->package)) ||
            python_has_module(world, importer->python, event->package))
            continue;
        struct absent_module absent = {
            event->package, event->name,
            .is_sure = !event->is_direct || (is_gpu_module(event->package) && !event->is_caught)};
        size_t gaps = tree_gaps(world->tree).count;
        if (!event->is_direct)
            find_requirement(importer, &absent, event->is_unsure);
        tree_excuse_gaps(world->tree, gaps);
        bool may_be_found =
            (event->is_unsure || runs_code_at_start(importer->python)) && !absent.requirement;
        // Which build of a framework fits is for its own findings to say, once it is there.
        if (is_gpu_module(event->package) && !text_contains(absent.requirement, "=="))
            absent.requirement = NULL;
        if (event->need == NEED_SURE && !may_be_found)
            VEC_PUSH(arena, process->absent_modules, absent);
        else if (event->is_direct || is_gpu_module(event->package))
            (event->need == NEED_SURE && is_gpu_module(event->package) ? doubt_add_vital
                                                                       : doubt_add)(
                arena, &process->doubts, text_format(arena, "`%s`", event->name),
                text_format(arena, "it may import `%s`, which this Python does not have",
                            event->package));
    }
}

#include "fix/harm.h"

#include "base/regex.h"
#include "packages/release.h"
#include "python/distributions.h"

#include <string.h>

struct harm_check {
    const struct package_search *search;
    const struct distributions *installed;
    struct map leaving; // what is changed, and what is there only for that
};

static const struct distributions *installed_in(const struct package_search *search)
{
    return python_distributions(search->world, search->diagnosis->examination.python, false);
}

const char *installed_version(const struct package_search *search, const char *package)
{
    const struct distribution *own = map_get(&installed_in(search)->by_name, package);
    return own ? own->version : NULL;
}

bool is_needed_by_others(const struct package_search *search, const char *package, const char *user)
{
    // The libraries of CUDA 13 need one another, so a need for one keeps them all.
    VEC_EACH (demand, installed_in(search)->demands) {
        const char *by = demand_author(demand)->name;
        const char *name = demand->requirement.name;
        if ((text_equal(name, package) ||
             (text_starts_with(name, "nvidia-cu") && !text_contains(name, "-cu1"))) &&
            !text_equal(by, user) && !text_starts_with(by, "nvidia-") &&
            !text_starts_with(by, "cuda-"))
            return true;
    }
    return false;
}

void change_add(struct arena *arena, package_change_list *changes, const char *requirement,
                int brings_cuda)
{
    struct requirement parsed = requirement_parse(arena, requirement);
    const char *version = *parsed.specifiers ? text_after(parsed.specifiers, "==") : NULL;
    VEC_PUSH(arena, *changes, (struct package_change){parsed.name, version, brings_cuda});
}

static void find_leaving(struct arena *arena, package_change_list changes, struct harm_check *check)
{
    VEC_EACH (change, changes)
        map_put(arena, &check->leaving, change->name, change);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        VEC_EACH (each, check->installed->list) {
            // A package that uses CUDA itself may be what the user runs.
            bool is_left =
                (*each)->demands.count && !map_get(&check->leaving, (*each)->name) &&
                (text_starts_with((*each)->name, "nvidia-") ||
                 text_starts_with((*each)->name, "cuda-") || text_contains((*each)->name, "-cuda"));
            VEC_EACH (demand, (*each)->demands)
                is_left &= map_get(&check->leaving, demand->by->name) != NULL;
            if (is_left)
                map_put(arena, &check->leaving, (*each)->name, *each);
            has_grown |= is_left;
        }
    }
}

const char *demand_breached(struct arena *arena, const struct demand *demand)
{
    const struct distribution *by = demand_author(demand);
    return text_format(arena, "%s %s requires `%s`", by->name, by->version,
                       demand->requirement.text);
}

// NVIDIA's wheels for two CUDA majors often install to the same paths.
static bool is_twin(const char *package, const struct package_change *change)
{
    FOR_EACH_ROW (old, library_packages) {
        if (!text_equal(old->package, package))
            continue;
        FOR_EACH_ROW (row, library_packages) {
            bool comes = text_equal(row->package, change->name) ||
                         version_parse(row->cuda).part[0] == change->brings_cuda;
            if (comes && text_equal(row->manager, "pip") && text_equal(row->folder, old->folder) &&
                text_equal(row->component, old->component) && !text_equal(row->package, package))
                return true;
        }
        return false;
    }
    return false;
}

static const char *harm_to_demand(const struct harm_check *check,
                                  const struct package_change *change, const struct demand *demand)
{
    struct arena *arena = check->search->world->arena;
    const struct requirement *requirement = &demand->requirement;
    const char *installed = installed_version(check->search, requirement->name);
    if (text_equal(requirement->name, change->name))
        return !change->version || !release_meets(change->version, requirement->specifiers)
                   ? demand_breached(arena, demand)
                   : NULL;
    if (!installed || !change->version || !text_starts_with(requirement->name, "nvidia-") ||
        text_starts_with(demand->by->name, "nvidia-"))
        return NULL;
    if (is_twin(requirement->name, change))
        return text_format(arena, "%s, whose files would be overwritten",
                           demand_breached(arena, demand));
    // Which releases of NVIDIA's wheels a framework takes is not in the tables.
    const char *major = regex_first(arena, "-cu(\\d+)\\z", requirement->name);
    bool may_move = change->brings_cuda == (major ? version_parse(major).part[0] : 13) &&
                    text_starts_with(requirement->specifiers, "==");
    return may_move
               ? text_format(arena, "%s, which may be replaced", demand_breached(arena, demand))
               : NULL;
}

// A program may use a wheel that nothing declares.
static const char *harm_to_process(const struct harm_check *check,
                                   const struct package_change *change,
                                   const struct process *process)
{
    const struct package_search *search = check->search;
    VEC_EACH (library, process->libraries) {
        const char *package = library->owner.package;
        if (!library_is_loaded(library) || !owner_is_wheel(&library->owner) || !library->build ||
            process_build(search->context->process, library->build->module))
            continue;
        bool loses_major =
            text_equal(package, change->name) &&
            version_differs(version_cut(version_parse(change->version), 1), library->owner.version);
        if (loses_major || (change->version && is_twin(package, change)))
            return text_format(search->world->arena, "%s uses the installed `%s`",
                               build_name(search->world->arena, library->build), package);
    }
    return NULL;
}

const char *harm_of(const struct package_search *search, package_change_list changes)
{
    if (!search->diagnosis->examination.python)
        return NULL;
    struct arena scratch = {0};
    struct harm_check check = {search, .installed = installed_in(search)};
    find_leaving(&scratch, changes, &check);
    const char *harm = NULL;
    VEC_EACH (change, changes) {
        VEC_EACH (demand, check.installed->demands) {
            if (!harm && !map_get(&check.leaving, demand->by->name))
                harm = harm_to_demand(&check, change, demand);
        }
        VEC_EACH (process, search->diagnosis->examination.processes) {
            if (!harm && !process->is_incidental)
                harm = harm_to_process(&check, change, process);
        }
    }
    arena_deinit(&scratch);
    return harm;
}

void withhold(const struct package_search *search, struct fix *fix, const char *harm)
{
    *fix = (struct fix){
        .summary = CURE_TEXT(search->context, "new-environment", "fix", fix->summary, "harm", harm),
        .is_withheld = true};
}

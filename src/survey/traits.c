#include "survey/traits.h"

#include "base/path.h"
#include "python/python.h"
#include "rules/rules.h"

#include <string.h>

static const char *const VARIABLES[] = {
    "LD_PRELOAD", "CUDA_VISIBLE_DEVICES",       "CUDA_HOME",           "CUDA_PATH",
    "PYTHONPATH", "NVIDIA_DRIVER_CAPABILITIES", "NVIDIA_REQUIRE_CUDA", "NVIDIA_VISIBLE_DEVICES"};

struct candidate_set {
    struct arena *arena;
    trait_list traits;
    struct map by_name;
};

// `value` may be NULL.
static struct trait *add(struct candidate_set *candidates, enum trait_kind kind, const char *what,
                         const char *value)
{
    struct arena *arena = candidates->arena;
    const char *key = text_format(arena, "%d %s", kind, what);
    struct trait *trait = map_get(&candidates->by_name, key);
    if (!trait) {
        trait = ARENA_NEW(arena, struct trait);
        *trait = (struct trait){kind, .what = what};
        map_put(arena, &candidates->by_name, key, trait);
        VEC_PUSH(arena, candidates->traits, trait);
    }
    if (value)
        text_list_add_once(arena, &trait->values, value);
    return trait;
}

static const char *state_of(const struct library *library)
{
    return library->status == LOAD_MISSING    ? "not found"
           : library->status == LOAD_UNUSABLE ? "unusable"
           : library->identity.is_stub        ? "a stub"
           : !library->identity.component     ? library->path
           : version_known(library->version)  ? library->version.text
                                              : "found";
}

static void add_library(struct candidate_set *candidates, const struct diagnosis *diagnosis,
                        const struct library *library)
{
    struct arena *arena = candidates->arena;
    const struct components_row *component = library->identity.component;
    bool is_driver = identity_is(&library->identity, "driver");
    if (library->status == LOAD_UNKNOWN || (library->when == LOAD_OPTIONAL && !library->path))
        return;
    // The machine's own driver is a trait already.
    bool is_usual = is_driver && library_is_loaded(library) && !library->identity.is_stub &&
                    !version_differs(library->version, diagnosis->driver);
    struct trait *trait = add(candidates, TRAIT_LIBRARY,
                              is_driver   ? "driver's library"
                              : component ? component->title
                                          : path_name(library->name),
                              is_usual ? "the machine's" : state_of(library));
    trait->is_minor = !component || (!is_driver && !table_has(component->getter));
    VEC_PUSH(arena, trait->subjects, library->name);
    if (library->path && component && !is_usual)
        text_list_add_once(arena, &trait->places,
                           text_format(arena, "`%s`", path_parent(arena, library->path)));
}

static void add_process(struct candidate_set *candidates, const struct diagnosis *diagnosis,
                        const struct process *process)
{
    struct arena *arena = candidates->arena;
    VEC_EACH (build, process->builds) {
        const char *cuda = version_known(build->cuda)
                               ? text_format(arena, " for CUDA %s", build->cuda.text)
                           : build->is_cpu_only ? " without CUDA"
                                                : "";
        add(candidates, TRAIT_FRAMEWORK, build->module,
            text_format(arena, "%s%s", build->release ? build->release : "installed", cuda));
    }
    VEC_EACH (runtime, process->runtimes) {
        if (runtime->is_static && version_known(runtime->cuda))
            add(candidates, TRAIT_LIBRARY, "cudart", runtime->cuda.text);
    }
    VEC_EACH (library, process->libraries)
        add_library(candidates, diagnosis, library);
    VEC_EACH (kernels, process->kernels) {
        for (enum fatbin_kind kind = FATBIN_PTX; kind <= FATBIN_SASS; kind++) {
            text_list names = fatbin_target_names(arena, kernels->code, kind);
            VEC_EACH (name, names)
                add(candidates, TRAIT_DEVICE_CODE, "device code", *name)->is_minor =
                    process->builds.count;
        }
    }
}

static void add_variable(struct candidate_set *candidates, const struct world *world,
                         const struct examination *examination, const char *name)
{
    struct environment environment = examination->processes.count
                                         ? examination->processes.items[0].environment
                                         : world->environment;
    add(candidates, TRAIT_VARIABLE, name, environment_get(environment, name))->is_minor = true;
}

trait_list traits_of(const struct world *world, const struct diagnosis *diagnosis)
{
    static const char *const kinds[] = {[HOST_LINUX] = "Linux",
                                        [HOST_WSL] = "WSL",
                                        [HOST_JETSON] = "Jetson",
                                        [HOST_WINDOWS] = "Windows",
                                        [HOST_MACOS] = "macOS"};
    struct arena *arena = world->arena;
    struct candidate_set candidates = {.arena = arena};
    const struct examination *examination = &diagnosis->examination;
    const struct host *host = &examination->host;
    add(&candidates, TRAIT_SYSTEM, "system", kinds[host->kind]);
    add(&candidates, TRAIT_DRIVER, "driver",
        version_known(diagnosis->driver) ? diagnosis->driver.text : NULL);
    VEC_EACH (gpu, host->gpus) {
        struct trait *trait = add(&candidates, TRAIT_GPU, "GPU", gpu_title(arena, gpu));
        VEC_PUSH(arena, trait->subjects, gpu->name);
    }
    if (examination->python)
        add(&candidates, TRAIT_PYTHON, "Python", examination->python->tag + strlen("python"));
    VEC_EACH (outcome, diagnosis->outcomes) {
        if (!outcome->is_set_aside)
            add_process(&candidates, diagnosis, outcome->context.process);
    }
    add_variable(&candidates, world, examination, host_path_variable(host));
    for (size_t i = 0; i < COUNT_OF(VARIABLES); i++)
        add_variable(&candidates, world, examination, VARIABLES[i]);
    VEC_EACH (trait, candidates.traits)
        (*trait)->values = text_list_sorted(arena, (*trait)->values);
    return candidates.traits;
}

// Real processes, each in a world with its own variables and working folder.
#include "process/observed.h"
#include "base/path.h"
#include "base/regex.h"
#include "examine/examiner.h"

#include <string.h>

// As Python itself does: by its first argument, so that a venv is recognised.
static struct python_start python_start_of(const struct world *world,
                                           const struct observation *observation)
{
    text_list words = observation->arguments;
    const char *named = !words.count ? NULL
                        : text_contains(words.items[0], "/")
                            ? world_path(world, words.items[0])
                            : world_find_command(world, words.items[0]);
    bool is_itself =
        named && tree_find(world->tree, named) == tree_find(world->tree, observation->program);
    struct python_start start = {is_itself ? named : observation->program, .flags = ""};
    for (size_t i = 1; i < words.count && !start.script && !strpbrk(start.flags, "cm"); i++) {
        const char *letters =
            regex_first(world->arena, "\\A-([A-VYZa-z]*?[cm]|[A-VYZa-z]*)", words.items[i]);
        if (letters)
            start.flags = text_format(world->arena, "%s%s", start.flags, letters);
        else if (tree_is_file(world->tree, world_path(world, words.items[i])))
            start.script = world_path(world, words.items[i]);
    }
    return start;
}

// A build or a script may start one program thousands of times.
static const char *likeness(struct arena *arena, const struct observation *observation)
{
    text_list parts = {0};
    VEC_PUSH(arena, parts, observation->program);
    const char *visible = environment_get(observation->environment, "CUDA_VISIBLE_DEVICES");
    VEC_PUSH(arena, parts,
             text_format(arena, "%d %d%s", observation->has_failed, visible != NULL,
                         visible ? visible : ""));
    VEC_EACH (file, observation->files) {
        VEC_PUSH(arena, parts, file->path);
        VEC_PUSH(arena, parts, file->state == FILE_REPLACED ? "replaced" : "");
    }
    VEC_EACH (name, observation->missed)
        VEC_PUSH(arena, parts, *name);
    return text_join(arena, parts, "\n");
}

// Nothing can be predicted, but the libraries that it was seen to load can still be judged.
static void examine_without_program(struct examiner *examiner)
{
    const char *loader = loader_of_tree(examiner->world->tree);
    if (!loader)
        return;
    struct simulation *simulation = examiner_simulate(examiner, NULL);
    simulation_start(simulation, "", loader);
    simulation->process.program = examiner->observation->program;
    simulation->process.is_unpredicted = true;
    examiner_finish(examiner, simulation);
    struct process *process =
        &examiner->examination->processes.items[examiner->examination->processes.count - 1];
    process->is_incomplete = process->uses_cuda;
}

static void examine_observation(struct examiner examiner, const struct observation *observation)
{
    struct arena *arena = examiner.world->arena;
    struct world *own = ARENA_NEW(arena, struct world);
    *own = *examiner.world;
    own->environment = observation->environment;
    own->working_folder = observation->working_folder;
    examiner.world = own;
    examiner.observation = observation;
    const char *program = observation->program;
    size_t earlier = examiner.examination->processes.count;
    bool is_gone = observed_program_is_gone(own, observation);
    if (is_gone)
        examiner_doubt(&examiner, program,
                       "the program that was started can no longer be read at this path");
    // An upgraded Python still finds the same packages.
    if (python_is_interpreter_name(path_name(program)) && binary_at(own->tree, program))
        examine_python(&examiner, python_start_of(own, observation), (text_list){0});
    else if (is_gone)
        examine_without_program(&examiner);
    else
        examine_binary(&examiner, NULL, "", program);
    if (examiner.examination->processes.count > earlier)
        examiner.examination->processes.items[earlier].id =
            text_format(arena, "%s[%d]", path_name(program), observation->pid);
}

static void doubt_failure(struct examiner *examiner, const struct observation *observation)
{
    struct arena *arena = examiner->world->arena;
    if (observation->has_failed)
        doubt_add_vital(
            arena, &examiner->examination->doubts, observation->program,
            text_format(arena, "it failed, %s %d; `cudawhy explain` reads its output",
                        observation->signal ? "by signal" : "with status",
                        observation->signal ? observation->signal : observation->status));
}

void examine_observations(struct examiner *examiner, observation_list observations)
{
    struct arena *arena = examiner->world->arena;
    struct map seen = {0};
    examiner->examination->subject = "process";
    examiner->examination->path = observations.items[0]->program;
    VEC_EACH (observation, observations) {
        if ((*observation)->gap)
            examiner_doubt(examiner, (*observation)->program, (*observation)->gap);
        const char *key = likeness(arena, *observation);
        if ((*observation)->files.count && !map_get(&seen, key))
            examine_observation(*examiner, *observation);
        map_put(arena, &seen, key, *observation);
        if ((*observation)->pid == observations.items[0]->pid)
            doubt_failure(examiner, *observation);
    }
    // A script tries many small programs, whose failure is no fault.
    VEC_EACH (process, examiner->examination->processes) {
        if (process->uses_cuda)
            doubt_failure(examiner, process->observation);
    }
    VEC_EACH (process, examiner->examination->processes) {
        if (process->uses_cuda)
            return;
    }
    examiner_doubt(examiner, examiner->examination->path, "no use of CUDA was seen");
}

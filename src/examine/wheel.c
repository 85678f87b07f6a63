// A wheel as it would be once pip had installed it, with what it requires.
#include "base/path.h"
#include "base/regex.h"
#include "examine/examiner.h"
#include "frameworks/framework.h"

bool wheel_affects(const struct world *world, const char *module)
{
    if (!world->wheel)
        return true;
    VEC_EACH (top, world->wheel->tops) {
        const char *name = regex_first(world->arena, "\\A([^.]*)", *top);
        const struct framework *owner = framework_owning(world->arena, name);
        // Any framework may load NVIDIA's libraries.
        if (text_equal(name, module) || (owner && text_equal(owner->module, module)) ||
            text_equal(name, "nvidia"))
            return true;
    }
    return false;
}

// A wheel may hold programs, or only libraries for others to load.
static const char *examine_own_folders(struct examiner *examiner)
{
    const struct world *world = examiner->world;
    struct examination *examination = examiner->examination;
    const char *error = NULL;
    doubt_list doubts = examination->doubts;
    VEC_EACH (top, world->wheel->tops) {
        const char *folder = path_join(world->arena, world->wheel->folder, *top);
        examination->doubts = (doubt_list){0};
        if (!error && tree_is_folder(world->tree, folder))
            error = examine_folder(examiner, folder);
    }
    examination->doubts = doubts;
    if (!examination->processes.count)
        examiner_doubt(examiner, world->wheel->name, "no binary in it uses CUDA");
    return error;
}

static const char *pending_framework(const struct world *world, const struct process *process)
{
    VEC_EACH (requirement, world->wheel->pending) {
        const char *name = regex_first(world->arena, "\\A([-\\w]*)", *requirement);
        if (process_build(process, name) && !text_list_has(world->wheel->tops, name))
            return *requirement;
    }
    return NULL;
}

const char *examine_wheel(struct examiner *examiner, text_list imports)
{
    const struct world *world = examiner->world;
    const struct wheel *wheel = world->wheel;
    struct examination *examination = examiner->examination;
    const char *error = NULL;
    if (wheel->python)
        error =
            examine_python(examiner, (struct python_start){wheel->python, .flags = ""}, imports);
    else if (!wheel->refusal || wheel->suits_another_python)
        error = examine_folder(examiner, wheel->folder);
    if (!error && wheel->python && !examination->processes.count)
        error = examine_own_folders(examiner);
    if (!wheel->python) {
        examination->subject = "folder";
        examination->path = wheel->folder;
    }
    if (wheel->refusal && !examination->processes.count)
        VEC_PUSH(world->arena, examination->processes,
                 (struct process){.id = wheel->name, .program = wheel->folder});
    VEC_EACH (process, examination->processes) {
        process->replaced_by = pending_framework(world, process);
        process->is_incomplete |= process->replaced_by != NULL;
        VEC_EACH (library, process->libraries)
            process->is_incomplete |= library->status == LOAD_UNKNOWN &&
                                      library->when != LOAD_OPTIONAL &&
                                      !identity_is(&library->identity, "driver");
    }
    if (wheel->pending.count && (!wheel->refusal || wheel->suits_another_python))
        examiner_doubt(examiner, "what pip would install with it",
                       text_join(world->arena, wheel->pending, ", "));
    VEC_EACH (replacing, wheel->replacing)
        doubt_add_vital(world->arena, &examination->doubts, wheel->name, *replacing);
    examination->wheel = wheel;
    return error;
}

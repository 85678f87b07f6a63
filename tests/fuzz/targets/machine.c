// A staged machine with one file replaced. The call's detail is that file's path.
#include "answers.h"
#include "os/linux/process.h"

static void observe(const struct world *world, struct call *call)
{
    enum { NO_PROCESS = 0 }; // so no real file is looked at
    struct arena *arena = world->arena;
    struct observation *observation = ARENA_NEW(arena, struct observation);
    *observation =
        (struct observation){1, world_path(world, call->question.target), .working_folder = "/",
                             .environment = world->environment, .is_running = true};
    process_parse_maps(arena, NO_PROCESS, tree_read_text(world->tree, arena, call->detail),
                       observation);
    call->question.target = NULL;
    VEC_PUSH(arena, call->question.observations, observation);
}

void fuzz_machine(struct arena *arena, struct cursor input)
{
    struct call call;
    struct world world;
    if (!call_parse(arena, input, &call) || !call_open_scene(arena, &call, call.detail, &world))
        return;
    if (text_equal(call.detail, "/proc/1/maps") && call.question.target &&
        call.options.command == COMMAND_CHECK && world.system == SYSTEM_LINUX)
        observe(&world, &call);
    answer(&world, &call);
}

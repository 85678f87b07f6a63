#include "cli/launcher.h"

#include "base/path.h"
#include "os/machine.h"
#include "world/world.h"

#include <stdlib.h>
#include <string.h>

// One that was activated, or that `--with` has filled, is what the user means.
static bool is_tool_environment(const struct world *world, const char *programs)
{
    const char *prefix = path_parent(world->arena, programs);
    const char *active = world_path_variable(world, "VIRTUAL_ENV");
    if (active && tree_find(world->tree, active) == tree_find(world->tree, prefix))
        return false;
    text_list packages =
        tree_glob(world->tree, prefix,
                  world->system == SYSTEM_WINDOWS ? "Lib/site-packages/*.dist-info"
                                                  : "lib/*/site-packages/*.dist-info");
    return packages.count == 1 && text_starts_with(path_name(packages.items[0]), "cudawhy-");
}

void launcher_restore_path(struct arena *arena)
{
    struct world world;
    if (!getenv("UV") || !world_open(arena, NULL, NULL, &world))
        return;
    const char *path = world_variable(&world, "PATH");
    const char *end = path ? strpbrk(path, SYSTEMS[world.system].separator) : NULL;
    if (end && is_tool_environment(&world, world_path(&world, text_copy(arena, path, end - path))))
        machine_set_variable(arena, "PATH", end + 1);
    world_close(&world);
}

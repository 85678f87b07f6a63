// Prints what the model of the loader predicts for the steps of reporter.c, in the same form.
// Usage: ask_loader PROGRAM [STEP...]
#include "base/windows_path.h"
#include "loader/windows.h"
#include "os/windows/machine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static unsigned flags_of(unsigned long windows)
{
    return (windows ? 0 : OPEN_STANDARD) | (windows & 0x8 ? OPEN_ALTERED : 0) |
           (windows & 0x100 ? OPEN_OWN_FOLDER : 0) | (windows & 0x800 ? OPEN_SYSTEM32 : 0) |
           (windows & 0x1000 ? OPEN_SAFE_FOLDERS : 0);
}

static void print_state(struct loader *loader, struct loader_mark mark)
{
    const struct load_map *map = &loader->map;
    struct arena *arena = loader->world->arena;
    for (size_t i = mark.requests; i < map->requests.count; i++) {
        if (!map->requests.items[i]->object && !map->requests.items[i]->is_systems)
            printf("%s\t%s\n", map->requests.items[i]->file ? "unusable" : "missing",
                   windows_paths_spelled(arena, map->requests.items[i]->name));
    }
    for (size_t i = mark.link_faults; i < map->link_faults.count; i++)
        printf("unlinked\t%s\n",
               windows_paths_spelled(arena, map->link_faults.items[i].user->file->path));
    VEC_EACH (object, map->objects)
        printf("loaded\t%s\n", windows_paths_spelled(arena, (*object)->file->path));
    puts("end");
    if (loader_failure_since(loader, mark))
        loader_rewind(loader, mark);
}

static void take_step(struct loader *loader, const char *step)
{
    const struct world *world = loader->world;
    const char *name = strchr(step, '=') + 1;
    struct loader_mark mark = loader_mark(loader);
    name = world_word_is_path(world, name) ? world_path(world, name) : name;
    if (text_starts_with(step, "add="))
        loader_add_dll_folder(loader, name);
    else if (text_starts_with(step, "set="))
        loader->dlls.set_folder = name;
    else if (text_starts_with(step, "path="))
        loader_extend_path(loader, name, true);
    else
        loader_open(loader, loader->program, name, flags_of(strtoul(step, NULL, 16)),
                    LOAD_AT_START);
    print_state(loader, mark);
}

int wmain(int count, wchar_t **words);

int wmain(int count, wchar_t **words)
{
    struct arena arena = {0};
    struct world world;
    struct loader loader;
    if (count < 2 || !world_open(&arena, NULL, NULL, &world))
        return 2;
    const char *program = machine_narrowed(&arena, words[1], wcslen(words[1]));
    loader_start(&loader, &world, (struct search_hook){0}, world_path(&world, program));
    print_state(&loader, (struct loader_mark){0});
    for (int i = 2; loader.map.objects.count && i < count; i++)
        take_step(&loader, machine_narrowed(&arena, words[i], wcslen(words[i])));
    return 0;
}

#include "call.h"

#include "base/path.h"
#include "memory_storage.h"
#include "os/machine.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

bool call_parse(struct arena *arena, struct cursor input, struct call *call)
{
    text_list words = text_split(arena, take_line(arena, &input), "\t");
    if (!words.count)
        return false;
    *call = (struct call){words.items[0], .file = take_rest(&input)};
    struct options *options = &call->options;
    VEC_PUSH(arena, words, NULL);
    optind = 0; // starts getopt afresh
    if (options_parse(arena, (int)words.count - 1, (char **)words.items, options))
        return false;
    text_list operands = options->operands;
    bool has_target = operands.count > (options->command == COMMAND_WHY);
    call->question = (struct question){has_target ? operands.items[operands.count - 1] : NULL,
                                       options->imports, .python = options->python,
                                       .is_build = options->build, .is_host = options->host_only};
    return true;
}

// The seeds' script stages them as folders in FUZZ_SCENES. They are read once, and kept.
static const struct memory_storage *scene_named(const char *name)
{
    static struct arena kept;
    static struct map scenes;
    struct storage *all = scenes.count ? NULL : machine_open_storage(&kept, FUZZ_SCENES);
    text_list names = all ? all->list(all, "/").names : (text_list){0};
    VEC_EACH (each, names) {
        struct storage *folder = machine_open_storage(&kept, path_join(&kept, FUZZ_SCENES, *each));
        struct memory_storage *scene = memory_storage_new(&kept, NULL);
        memory_add_copy(scene, folder, "/");
        map_put(&kept, &scenes, *each, scene);
        machine_close_storage(folder);
    }
    if (all)
        machine_close_storage(all);
    if (!scenes.count) {
        fputs("there are no scenes in " FUZZ_SCENES "\n", stderr);
        abort();
    }
    return name ? map_get(&scenes, name) : NULL;
}

// As a folder could hold it.
static bool is_plain_path(const char *path)
{
    return *path == '/' && !text_contains(path, "//") && !text_contains(path, "/./") &&
           !text_contains(path, "/../") && strspn(path_name(path), ".") < strlen(path_name(path));
}

bool call_open_scene(struct arena *arena, const struct call *call, const char *path,
                     struct world *world)
{
    const struct memory_storage *scene = scene_named(call->options.root);
    if (!scene || (path && !is_plain_path(path)))
        return false;
    struct memory_storage *memory = memory_storage_new(arena, scene);
    if (path)
        memory_add_file(memory, path, call->file);
    world_read(arena, &memory->storage, "/scene", call->question.target, world);
    if (call->options.runtime && world->system != SYSTEM_LINUX)
        return false;
    call_assume(call, world);
    return true;
}

void call_assume(const struct call *call, struct world *world)
{
    const struct options *options = &call->options;
    world->environment = environment_changed(world->arena, world->environment, options->changes);
    world->strays |= world->is_recorded && options->changes.count;
    world->shell = options->shell;
    if (options->runtime && world->system == SYSTEM_LINUX)
        world->host.runtime = options->runtime;
    if (version_known(options->driver))
        host_assume_driver(&world->host, options->driver);
    if (options->gpus.count)
        host_assume_gpus(&world->host, options->gpus);
}

struct cursor call_padded_file(struct arena *arena, const struct call *call, size_t offset,
                               const char *filler)
{
    enum { MAX_PADDING = 512 << 10 };
    struct cursor file = call->file;
    size_t padding = strtoul(call->detail, NULL, 10);
    if (!padding || padding > MAX_PADDING || offset > file.size)
        return file;
    char *bytes = arena_alloc(arena, file.size + padding);
    char *end = mempcpy(bytes, file.data, offset);
    for (size_t left = padding, length = strlen(filler); left; left -= length) {
        length = length < left ? length : left;
        end = mempcpy(end, filler, length);
    }
    memcpy(end, file.data + offset, file.size - offset);
    return cursor_over(bytes, file.size + padding);
}

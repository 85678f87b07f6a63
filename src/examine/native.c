// Programs, libraries and applications' folders.
#include "base/path.h"
#include "examine/examiner.h"
#include "knowledge/libraries.h"
#include "process/app_folder.h"
#include "world/layout.h"

#include <string.h>

void examine_binary(struct examiner *examiner, const struct app_folder *app, const char *id,
                    const char *path)
{
    if (examiner->examination->refusal || !examiner_models_loader_of(examiner, path))
        return;
    struct simulation *simulation = examiner_simulate(examiner, app);
    simulation_start(simulation, id, path);
    simulation->process.choice = app ? back_end_family(examiner->world->arena, id) : NULL;
    examiner_finish(examiner, simulation);
}

const char *examine_folder(struct examiner *examiner, const char *path)
{
    struct arena *arena = examiner->world->arena;
    struct app_folder *app = ARENA_NEW(arena, struct app_folder);
    text_list programs = {0};
    const char *error =
        app_folder_read(examiner->world, path, app, &programs, &examiner->examination->doubts);
    if (error)
        return error;
    VEC_EACH (program, programs)
        examine_binary(examiner, app, *program + strlen(path) + !text_equal(path, "/"), *program);
    if (!programs.count)
        examiner_doubt(examiner, path, "no binary in it uses CUDA");
    return NULL;
}

// Ollama keeps them in ../lib/ollama, or lib\ollama, and ggml looks beside the program.
void examine_back_ends(struct examiner *examiner, const char *program)
{
    const struct world *world = examiner->world;
    const char *path = tree_find(world->tree, program)->path;
    const char *folder = path_parent(world->arena, path);
    const char *name = path_name(path);
    const struct node *own =
        tree_find(world->tree, world->system == SYSTEM_WINDOWS
                                   ? text_format(world->arena, "%s/lib/%.*s", folder,
                                                 (int)strcspn(name, "."), name)
                                   : text_format(world->arena, "%s/../lib/%s", folder, name));
    struct app_folder *app = ARENA_NEW(world->arena, struct app_folder);
    text_list back_ends = {0};
    doubt_list doubts = {0};
    const char *error = own->presence == PRESENT && own->kind == NODE_FOLDER
                            ? app_folder_read(world, own->path, app, &back_ends, &doubts)
                            : NULL;
    if (error)
        doubt_add_vital(world->arena, &doubts, "its back ends", error);
    if (doubts_are_vital(doubts))
        doubts_append(world->arena, &examiner->examination->doubts, doubts);
    if (!back_ends.count) {
        bool uses_ggml = false;
        VEC_EACH (library, examiner->examination->processes.items[0].libraries)
            uses_ggml |= library_name_starts(library->name, "libggml");
        back_ends = uses_ggml ? layout_find(world, folder, "libggml-cuda*.so ggml-cuda*.dll")
                              : (text_list){0};
        *app = (struct app_folder){.path = folder};
        text_list beside =
            uses_ggml ? layout_find(world, folder, "libggml*.so* ggml*.dll") : (text_list){0};
        VEC_EACH (library, beside)
            app_folder_offer(world, app, *library);
    }
    VEC_EACH (back_end, back_ends)
        examine_binary(examiner, app, *back_end + strlen(app->path) + 1, *back_end);
    if (back_ends.count) {
        examiner->examination->processes.items[0].has_back_ends = true;
        examiner_doubt(examiner, program,
                       "it is assumed to open the CUDA back ends that came with it");
    }
}

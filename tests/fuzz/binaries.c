#include "binaries.h"

#include "base/path.h"
#include "memory_storage.h"
#include "report/json.h"
#include "report/text.h"

struct binary *exercise_binary(struct arena *arena, enum system system, const char *name,
                               struct cursor bytes)
{
    const char *path = path_join(arena, "/", name);
    struct memory_storage *memory = memory_storage_new(arena, NULL);
    memory_add_file(memory, path, bytes);
    struct world world = {arena, tree_new(arena, &memory->storage, false), SYSTEM_LINUX,
                          .working_folder = "/"};
    struct binary *binary = binary_at(world.tree, path);
    if (!binary || binary_header(binary)->system != system)
        return NULL;
    executable_problem_on(binary_header(binary), system);
    struct inspection file;
    if (inspect_file(&world, path, &file))
        return binary;
    struct terminal terminal = discarding_terminal(arena);
    text_print_inspection(&terminal, &file);
    json_print_inspections(discarded(), &file, 1);
    binary_has_device_code(binary);
    binary_nvcc_version(binary);
    return binary;
}

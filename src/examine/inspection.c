#include "examine/inspection.h"

const char *inspect_file(const struct world *world, const char *path, struct inspection *inspection)
{
    struct arena *arena = world->arena;
    struct node *file = tree_find(world->tree, world_path(world, path));
    struct binary *binary = binary_of(world->tree, file);
    if (!binary)
        return text_format(arena, "`%s` %s", path,
                           tree_problem_text(world->tree, world_path(world, path)));
    const struct executable *header = binary_header(binary);
    if (header->problem && !tree_read_error_at(world->tree, file->path))
        return text_format(arena, "`%s` is %s", path, header->problem);
    const struct fatbin *code = binary_device_code(binary);
    *inspection = (struct inspection){
        .path = path,
        .resolved = file->path,
        .header = header,
        .file_version = binary_file_version(binary),
        .identity = *binary_exact_identity(binary),
        .static_cudart = *binary_static_cudart(binary),
        .built_against_cudnn = binary_built_against(binary)->cudnn,
        .sass = fatbin_target_names(arena, code, FATBIN_SASS),
        .ptx = fatbin_target_names(arena, code, FATBIN_PTX),
        .ptx_isa = fatbin_ptx_isa(code),
        .device_code_is_damaged = code->damaged,
        .device_code_is_packed = code->is_packed,
    };
    VEC_EACH (slice, header->macho.slices)
        VEC_PUSH(arena, inspection->processors, processor_name(*slice));
    if (!inspection->processors.count)
        VEC_PUSH(arena, inspection->processors, processor_name(header->machine));
    const char *read_error = tree_read_error_at(world->tree, file->path);
    return read_error ? text_format(arena, "`%s` %s", path, read_error) : NULL;
}

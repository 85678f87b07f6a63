// With no target: the machine's own driver and toolkit.
#include "base/path.h"
#include "stack/examiner.h"

static struct toolkit toolkit_in(const struct world *world, const char *folder)
{
    // Debian's own toolkit has /usr as its root.
    static const char *const patterns[] = {"lib*/libcudart.so*", "lib/*-linux-gnu/libcudart.so*"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        text_list files = tree_glob(world->tree, folder, patterns[i]);
        VEC_EACH (file, files) {
            struct binary *binary = binary_at(world->tree, *file);
            if (binary && identity_is(binary_identity(binary), "cudart"))
                return (struct toolkit){folder, *file, binary_identity(binary)->version};
        }
    }
    return (struct toolkit){0};
}

static struct toolkit find_toolkit(const struct world *world)
{
    struct arena *arena = world->arena;
    const char *nvcc = world_find_command(world, "nvcc");
    if (nvcc)
        return toolkit_in(
            world, path_parent(arena, path_parent(arena, tree_find(world->tree, nvcc)->path)));
    const char *folders[] = {world_variable(world, "CUDA_HOME"), "/usr/local/cuda", "/opt/cuda"};
    struct toolkit toolkit = {0};
    for (size_t i = 0; !toolkit.cudart && i < COUNT_OF(folders); i++) {
        if (text_is_set(folders[i]))
            toolkit = toolkit_in(world, world_path(world, folders[i]));
    }
    return toolkit;
}

void examine_machine(struct examiner *examiner)
{
    const struct world *world = examiner->world;
    struct examination *examination = examiner->examination;
    examination->toolkit = find_toolkit(world);
    VEC_EACH (process, examination->processes) {
        if (process->uses_cuda && !process->is_incidental)
            return;
    }
    const char *start =
        examination->toolkit.cudart ? examination->toolkit.cudart : loader_of_tree(world->tree);
    bool has_cuda = examination->toolkit.cudart || world->host.gpus.count ||
                    version_known(world->host.module) || world->host.has_control_node;
    if (!start || !has_cuda) {
        examiner_doubt(examiner, "this machine", "it shows no NVIDIA GPU, driver or toolkit");
        return;
    }
    struct simulation *simulation = examiner_simulate(examiner, NULL);
    simulation_start(simulation, "machine", start);
    simulation->process.uses_cuda = simulation->process.is_machine = true;
    examiner_finish(examiner, simulation);
}

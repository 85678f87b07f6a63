#include "process/simulation.h"

#include "base/path.h"
#include "knowledge/libraries.h"
#include "loader/windows.h"
#include "process/copies.h"
#include "process/describe.h"
#include "process/labels.h"
#include "process/observed.h"
#include "process/substitutes.h"
#include "process/vendor_loads.h"

void simulation_start(struct simulation *simulation, const char *id, const char *path)
{
    const struct world *world = simulation->world;
    simulation->process =
        (struct process){.id = id, .program = path, .environment = world->environment};
    simulation->process.observation = simulation->observation;
    simulation->root = loader_start(&simulation->loader, world, substitutes_hook(simulation), path);
    uint16_t native = loader_native_machine(world);
    uint16_t machine = simulation->root->header->machine;
    if (native && machine && native != machine)
        simulation->process.foreign_machine = processor_name(machine);
}

// What a program opens by a name of its own making is in no file. The log does not say who asked,
// and with no search path of its own the program stands for any caller.
static void open_what_log_seeks(struct simulation *simulation)
{
    VEC_EACH (name, simulation->sought.names) {
        if (text_equal(simulation->process.id, simulation->sought.by))
            simulation_open(simulation, simulation->root, *name, LOAD_AT_USE);
    }
}

struct process simulation_finish(struct simulation *simulation)
{
    VEC_EACH (open, simulation->later_opens)
        simulation_open(simulation, open->caller, open->name, open->when);
    loader_make_delayed_loads(&simulation->loader);
    make_vendor_loads(simulation);
    open_what_log_seeks(simulation);
    if (simulation->observation) {
        observed_load_rest(simulation);
        make_vendor_loads(simulation);
    }
    describe_process(simulation);
    if (simulation->observation)
        observed_describe(simulation);
    find_copies(simulation);
    read_labels(simulation);
    doubts_append(simulation->world->arena, &simulation->process.doubts,
                  simulation->loader.map.doubts);
    return simulation->process;
}

void simulation_doubt(struct simulation *simulation, const char *what, const char *reason)
{
    doubt_add(simulation->world->arena, &simulation->process.doubts, what, reason);
}

void simulation_give_up(struct simulation *simulation, const char *what, const char *reason)
{
    doubt_add_vital(simulation->world->arena, &simulation->process.doubts, what, reason);
}

const struct build *simulation_build_of(const struct simulation *simulation, size_t phase)
{
    return phase ? &simulation->process.builds.items[phase - 1] : NULL;
}

struct object *simulation_open(struct simulation *simulation, struct object *caller,
                               const char *name, enum load_time when)
{
    if (caller->phase)
        simulation->loader.phase = caller->phase;
    return loader_open(&simulation->loader, caller, name, 0, when);
}

static bool is_in_framework(const struct simulation *simulation, const struct object *object)
{
    const struct build *build = simulation_build_of(simulation, object->phase);
    return build && !build->is_general && path_is_under(object->opened_as, build->folder);
}

const struct static_cudart *simulation_static_cudart(const struct simulation *simulation,
                                                     const struct object *object)
{
    struct binary *binary = object->binary;
    if (binary_identity(binary)->component)
        return NULL;
    VEC_EACH (name, object->header->needed) {
        if (library_name_starts(*name, "libcudart"))
            return NULL;
    }
    enum { QUICKLY_READ_BYTES = 256 << 20 };
    // A static runtime imports both of these, which little else does. A framework is not searched
    // on the strength of its device code alone: its constant data runs to hundreds of megabytes.
    bool likely =
        (binary_imports_name(binary, "dlmopen") && binary_imports_name(binary, "dlvsym")) ||
        (object->header->system != SYSTEM_LINUX &&
         object->header->source->size < QUICKLY_READ_BYTES && binary_has_device_code(binary)) ||
        (object == simulation->root && !simulation->process.builds.count) ||
        (!is_in_framework(simulation, object) && binary_has_device_code(binary));
    return likely && binary_static_cudart(binary)->present ? binary_static_cudart(binary) : NULL;
}

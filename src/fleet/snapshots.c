// A node from its snapshot: its host and, where no target is given, its own check.
#include "fleet/hardware.h"
#include "fleet/judgement.h"
#include "fleet/readers.h"
#include "loader/loader.h"
#include "snapshot/snapshot.h"

// Findings that may keep any program from a node's GPU, whatever version its driver has.
static const struct {
    const char *code;
    bool is_of_driver; // so another, properly installed, ends it
} HOST_FAULTS[] = {{"driver-missing", true},   {"driver-kernel-mismatch", true},
                   {"driver-stub", true},      {"compat-unsupported", true},
                   {"gpu-not-visible", false}, {"container-no-gpu", false}};

static void note_host_faults(struct arena *arena, const struct diagnosis *diagnosis,
                             struct node_host *host)
{
    VEC_EACH (finding, diagnosis->findings) {
        for (size_t i = 0; i < COUNT_OF(HOST_FAULTS); i++) {
            // The variable was that of the step that took the snapshot.
            if ((*finding)->severity == SEVERITY_NOTE ||
                !text_equal((*finding)->key.code, HOST_FAULTS[i].code) ||
                text_equal((*finding)->key.subject, "CUDA_VISIBLE_DEVICES"))
                continue;
            *(HOST_FAULTS[i].is_of_driver ? &host->driver_doubt : &host->trouble) =
                text_format(arena, "its own snapshot says: %s", (*finding)->message);
        }
    }
}

static struct node_host host_of(const struct world *world, const struct diagnosis *diagnosis)
{
    const struct host *recorded = &world->host;
    if (recorded->shows_gpus && !recorded->gpus.count && !version_known(recorded->module))
        return (struct node_host){.has_no_gpu = true};
    struct node_host host = {diagnosis->driver, .module_is_open = recorded->module_is_open,
                             .shows_kind = true, .kind = recorded->kind,
                             .machine = loader_native_machine(world)};
    if (!version_known(host.driver) && !version_known(diagnosis->driver_cuda))
        host.driver_doubt = "its snapshot shows no driver";
    if (!recorded->gpus.count)
        host.gpu_doubt = "its snapshot does not name its GPU";
    VEC_EACH (gpu, recorded->gpus) {
        node_add_model(world->arena, &host, *gpu);
        if (!version_known(gpu->cc))
            host.gpu_doubt = text_format(world->arena, "the GPU `%s` is not known", gpu->name);
    }
    return host;
}

// Its doubts are kept for the fleet.
static struct judgement *own_check(struct fleet *fleet, struct arena *arena,
                                   const struct snapshot *snapshot, const struct node_host *host,
                                   const struct what_if *what_if)
{
    struct world world = snapshot->world;
    if (version_known(what_if->driver))
        host_assume_driver(&world.host, what_if->driver);
    if (what_if->gpus.count)
        host_assume_gpus(&world.host, what_if->gpus);
    struct node_host changed = node_with_what_if(host, what_if);
    const char *doubts = node_doubts(world.arena, &changed);
    if (host->has_no_gpu)
        return judgement_unknown(arena, doubts);
    struct diagnosis diagnosis;
    const char *error = diagnose(&world, &snapshot->question, &diagnosis);
    if (error)
        return judgement_unknown(arena, error);
    fleet_keep_doubts(fleet, diagnosis.unchecked);
    return judgement_of(arena, &diagnosis, doubts);
}

static const char *add_checked(struct fleet *fleet, const char *name,
                               const struct snapshot *snapshot, const struct node_host *host)
{
    struct arena *scratch = snapshot->world.arena;
    const struct what_if none = {0};
    const char *key =
        judgement_key(scratch, own_check(fleet, scratch, snapshot, host, &fleet->what_if));
    if (fleet_has_what_if(fleet))
        key = text_format(scratch, "%s\n%s", key,
                          judgement_key(scratch, own_check(fleet, scratch, snapshot, host, &none)));
    struct group *group = NULL;
    const char *error = fleet_group(fleet, host, key, &group);
    if (!group->judgement) {
        group->judgement = own_check(fleet, fleet->arena, snapshot, host, &fleet->what_if);
        if (fleet_has_what_if(fleet))
            group->before = own_check(fleet, fleet->arena, snapshot, host, &none);
    }
    return error ? error : fleet_add(fleet, name, group, NULL);
}

static const char *add_opened(struct fleet *fleet, const char *name, struct snapshot *snapshot,
                              variable_change_list changes)
{
    struct world *world = &snapshot->world;
    struct diagnosis diagnosis;
    const char *error = diagnose(world, &snapshot->question, &diagnosis);
    if (error)
        return fleet_add_unreadable(fleet, name, error);
    struct node_host host = host_of(world, &diagnosis);
    if (fleet->has_own_checks) {
        world->environment = environment_changed(world->arena, world->environment, changes);
        world->strays |= changes.count > 0;
        return add_checked(fleet, name, snapshot, &host);
    }
    if (!host.has_no_gpu && !version_known(host.driver))
        host.driver_doubt = "its snapshot does not show its driver's version";
    // The snapshot's own target may never ask for the driver.
    struct diagnosis alone;
    if (!host.has_no_gpu && !diagnose(world, &(struct question){.is_host = true}, &alone))
        note_host_faults(world->arena, &alone, &host);
    if (!host.has_no_gpu)
        note_host_faults(world->arena, &diagnosis, &host);
    struct group *group = NULL;
    error = fleet_group(fleet, &host, NULL, &group);
    return error ? error : fleet_add(fleet, name, group, NULL);
}

const char *fleet_add_snapshot(struct fleet *fleet, const char *name, json_t *document,
                               variable_change_list changes)
{
    struct arena scratch = {0};
    struct snapshot snapshot;
    const char *error = snapshot_open(&scratch, document, &snapshot);
    error = error ? fleet_add_unreadable(fleet, name, text_format(&scratch, "its file %s", error))
                  : add_opened(fleet, name, &snapshot, changes);
    arena_deinit(&scratch);
    return error;
}

const char *fleet_add_unreadable(struct fleet *fleet, const char *name, const char *problem)
{
    struct group *group = NULL;
    const char *error = fleet_group(fleet, &(struct node_host){.trouble = problem}, NULL, &group);
    if (!group->judgement) {
        group->judgement = judgement_unknown(fleet->arena, problem);
        group->before = fleet_has_what_if(fleet) ? group->judgement : NULL;
    }
    return error ? error : fleet_add(fleet, name, group, NULL);
}

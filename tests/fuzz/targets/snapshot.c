// A snapshot, asked what the call asks, or read as a node of a fleet.
#include "snapshot/snapshot.h"
#include "answers.h"
#include "fleet/judge.h"
#include "fleet/readers.h"

static void read_as_node(struct arena *arena, const struct call *call, json_t *document)
{
    const struct options *options = &call->options;
    struct fleet fleet = {arena, {options->driver, options->gpus}, .title = "own checks"};
    fleet.has_own_checks = !call->question.target;
    struct world world;
    if (fleet_add_snapshot(&fleet, "node", document, options->changes))
        return;
    if (fleet.has_own_checks || (call_open_scene(arena, call, NULL, &world) &&
                                 !fleet_judge(&fleet, &world, &call->question)))
        report_fleet(&fleet);
}

static void replay(struct arena *arena, struct call *call, json_t *document)
{
    struct snapshot snapshot;
    if (snapshot_open(arena, document, &snapshot))
        return;
    snapshot.world.strays = call->question.target || call->question.imports.count;
    if (!snapshot.world.strays) {
        call->question.target = snapshot.question.target;
        call->question.imports = snapshot.question.imports;
    }
    call_assume(call, &snapshot.world);
    answer(&snapshot.world, call);
}

void fuzz_snapshot(struct arena *arena, struct cursor input)
{
    struct call call;
    if (!call_parse(arena, input, &call))
        return;
    json_t *document = json_loadb((const char *)call.file.data, call.file.size, 0, NULL);
    if (document && call.options.command == COMMAND_FLEET)
        read_as_node(arena, &call, document);
    else if (document)
        replay(arena, &call, document);
    json_decref(document);
}

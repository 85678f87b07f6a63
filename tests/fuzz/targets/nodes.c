// A list of nodes, on which a staged program is judged. The call's detail is a number of spaces
// that follow the list's first byte.
#include "answers.h"
#include "fleet/judge.h"
#include "fleet/readers.h"

void fuzz_nodes(struct arena *arena, struct cursor input)
{
    struct call call;
    if (!call_parse(arena, input, &call) || call.options.command != COMMAND_FLEET)
        return;
    const struct options *options = &call.options;
    struct fleet fleet = {arena, {options->driver, options->gpus}, options->strict, .title = ""};
    FILE *stream = stream_of(call_padded_file(arena, &call, 1, "               \n"));
    const char *error = fleet_read(&fleet, stream);
    fclose(stream);
    struct world world;
    if (!error && fleet.nodes.count && call_open_scene(arena, &call, NULL, &world) &&
        !fleet_judge(&fleet, &world, &call.question))
        report_fleet(&fleet);
}

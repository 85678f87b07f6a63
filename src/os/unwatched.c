// For the systems on which cudawhy neither watches processes nor starts any.
#include "os/machine.h"

static const char ONLY_LINUX[] = "this works only on Linux";

const char *machine_observe(struct arena *arena, int pid, struct observation *observation,
                            const char **root)
{
    (void)arena;
    (void)pid;
    (void)observation;
    (void)root;
    return ONLY_LINUX;
}

const char *machine_run_watched(struct arena *arena, text_list command, int report,
                                observation_list *observations)
{
    (void)arena;
    (void)command;
    (void)report;
    (void)observations;
    return ONLY_LINUX;
}

struct probe machine_probe(struct arena *arena, const char *driver, struct environment environment)
{
    (void)arena;
    (void)environment;
    return (struct probe){driver, .end = PROBE_NOT_RUN, .problem = ONLY_LINUX};
}

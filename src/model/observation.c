#include "model/observation.h"

bool probe_succeeded(const struct probe *probe)
{
    return probe && probe->end == PROBE_ANSWERED && probe->status == 0;
}

void host_add_probe(struct arena *arena, struct host *host, const struct probe *probe)
{
    VEC_PUSH(arena, host->probes, probe);
    if (probe->gpus.count && probe->gpus.count >= host->gpus.count && !host->gpus_are_assumed) {
        host->gpus = probe->gpus;
        host->shows_gpus = host->gpus_are_probed = true;
    }
}

const struct probe *host_probe_of(const struct host *host, const char *driver,
                                  struct environment environment)
{
    const char *visible = environment_get(environment, "CUDA_VISIBLE_DEVICES");
    VEC_EACH (probe, host->probes) {
        if (text_equal((*probe)->driver, driver) &&
            (visible ? text_equal((*probe)->visible, visible) : !(*probe)->visible))
            return *probe;
    }
    return NULL;
}

// Which GPUs a process is shown: CUDA_VISIBLE_DEVICES, and the nodes that a container was given.
#include "rules/rules.h"

#include <stdlib.h>

static bool some_gpu_has_node(const struct host *host)
{
    VEC_EACH (gpu, host->gpus) {
        if (gpu->has_node)
            return true;
    }
    return false;
}

// By default CUDA numbers the fastest GPU first, and files do not say which that is.
static bool numbers_follow_pci_order(const struct rule_context *context)
{
    VEC_EACH (seen, context->gpus) {
        if (!text_equal(seen->gpu->name, context->gpus.items[0].gpu->name))
            return context->host->gpus_are_assumed ||
                   text_equal(process_variable(context, "CUDA_DEVICE_ORDER"), "PCI_BUS_ID");
    }
    return true;
}

enum { NO_SUCH_GPU = -1, CANNOT_TELL = -2 };

static long gpu_named(const struct rule_context *context, const char *entry)
{
    if (text_starts_with(entry, "MIG-"))
        return CANNOT_TELL;
    if (text_starts_with(entry, "GPU-")) {
        long found = NO_SUCH_GPU;
        for (size_t i = 0; i < context->gpus.count && found < 0; i++) {
            const char *uuid = context->gpus.items[i].gpu->uuid;
            if (text_ends_with(uuid, UUID_LEFT_OUT) && !text_ends_with(entry, UUID_LEFT_OUT))
                uuid = NULL;
            found = !uuid ? CANNOT_TELL : text_starts_with(uuid, entry) ? (long)i : found;
        }
        return found;
    }
    char *end = NULL;
    long index = strtol(entry, &end, 10);
    if (end == entry || index < 0 || (size_t)index >= context->gpus.count)
        return NO_SUCH_GPU;
    return numbers_follow_pci_order(context) ? index : CANNOT_TELL;
}

void see_gpus(struct rule_context *context)
{
    const struct host *host = context->host;
    const struct probe *probe = driver_probe(context);
    bool is_told = probe && probe->gpus.count && !host->gpus_are_assumed;
    bool only_given = !is_told && host->in_container && some_gpu_has_node(host);
    const char *list =
        is_told || host->gpus_are_probed ? NULL : process_variable(context, "CUDA_VISIBLE_DEVICES");
    gpu_list gpus = is_told ? probe->gpus : host->gpus;
    VEC_EACH (gpu, gpus) {
        if (gpu->has_node || !only_given)
            VEC_PUSH(context->arena, context->gpus,
                     (struct seen_gpu){gpu, .is_hidden = list != NULL});
    }
    // The first entry that names no GPU ends the list.
    text_list entries = text_split(context->arena, list, ",");
    VEC_EACH (entry, entries) {
        long index = gpu_named(context, text_trim(context->arena, *entry));
        if (index == CANNOT_TELL) {
            add_doubt(context, "CUDA_VISIBLE_DEVICES",
                      "files do not say which GPU it names, so all are judged");
            VEC_EACH (seen, context->gpus)
                seen->is_hidden = false;
        }
        if (index < 0)
            return;
        context->gpus.items[index].is_hidden = false;
    }
}

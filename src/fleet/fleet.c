#include "fleet/fleet.h"

#include <stdlib.h>
#include <string.h>

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static const char *kept(struct arena *arena, const char *text)
{
    return text ? text_copy(arena, text, strlen(text)) : NULL;
}

const char *node_host_key(struct arena *arena, const struct node_host *host)
{
    text_list gpus = {0};
    VEC_EACH (gpu, host->gpus)
        VEC_PUSH(arena, gpus,
                 text_format(arena, "%s %s %d", gpu->name, gpu->cc.text, gpu->cc_is_doubtful));
    return text_format(arena, "%s\n%d %d %d %d %d\n%s\n%s\n%s\n%s", host->driver.text,
                       host->has_no_gpu, host->module_is_open, host->shows_kind, host->kind,
                       host->machine, or_empty(host->driver_doubt), or_empty(host->gpu_doubt),
                       or_empty(host->trouble),
                       text_join(arena, text_list_sorted(arena, gpus), "\n"));
}

static int compare_gpus(const void *left, const void *right)
{
    return strverscmp(((const struct gpu *)left)->name, ((const struct gpu *)right)->name);
}

static struct node_host kept_host(struct arena *arena, const struct node_host *host)
{
    struct node_host copy = *host;
    copy.gpus = (gpu_list){0};
    VEC_EACH (gpu, host->gpus)
        VEC_PUSH(arena, copy.gpus,
                 (struct gpu){kept(arena, gpu->name), gpu->cc, gpu->cc_is_doubtful, .minor = -1});
    if (copy.gpus.count)
        qsort(copy.gpus.items, copy.gpus.count, sizeof(*copy.gpus.items), compare_gpus);
    copy.driver_doubt = kept(arena, host->driver_doubt);
    copy.gpu_doubt = kept(arena, host->gpu_doubt);
    copy.trouble = kept(arena, host->trouble);
    return copy;
}

const char *fleet_group(struct fleet *fleet, const struct node_host *host, const char *distinction,
                        struct group **group)
{
    struct arena *arena = fleet->arena;
    struct arena scratch = {0};
    const char *key =
        text_format(&scratch, "%s\n%s", node_host_key(&scratch, host), or_empty(distinction));
    *group = map_get(&fleet->groups_by_key, key);
    if (!*group) {
        *group = ARENA_NEW(arena, struct group);
        (*group)->host = kept_host(arena, host);
        map_put(arena, &fleet->groups_by_key, kept(arena, key), *group);
        VEC_PUSH(arena, fleet->groups, *group);
    }
    arena_deinit(&scratch);
    return fleet->groups.count > FLEET_MAX_HOSTS
               ? text_format(arena, "there are more than %d different hosts", FLEET_MAX_HOSTS)
               : NULL;
}

const char *fleet_add(struct fleet *fleet, const char *name, struct group *group,
                      struct label_set *labels)
{
    struct arena *arena = fleet->arena;
    if (fleet->nodes.count == FLEET_MAX_NODES)
        return text_format(arena, "there are more than %d nodes", FLEET_MAX_NODES);
    if (strlen(name) > FLEET_MAX_NAME_BYTES)
        return text_format(arena, "a node's name is longer than %d bytes", FLEET_MAX_NAME_BYTES);
    if (map_get(&fleet->names, name))
        return text_format(arena, "there are two nodes named `%s`", name);
    name = kept(arena, name);
    map_put(arena, &fleet->names, name, group);
    VEC_PUSH(arena, group->names, name);
    VEC_PUSH(arena, fleet->nodes, (struct fleet_node){name, group, labels});
    return NULL;
}

static int rank(const struct group *group)
{
    return group->host.has_no_gpu ? -1 : (int)group->judgement->verdict;
}

static int compare_groups(const void *left_place, const void *right_place)
{
    const struct group *left = *(struct group *const *)left_place;
    const struct group *right = *(struct group *const *)right_place;
    int order = rank(left) - rank(right);
    order = order ? order : strverscmp(right->host.driver.text, left->host.driver.text);
    return order ? order : strverscmp(left->names.items[0], right->names.items[0]);
}

void fleet_sort(struct fleet *fleet)
{
    qsort(fleet->groups.items, fleet->groups.count, sizeof(*fleet->groups.items), compare_groups);
    for (size_t i = 0; i < fleet->groups.count; i++)
        fleet->groups.items[i]->number = i;
}

bool fleet_has_what_if(const struct fleet *fleet)
{
    return version_known(fleet->what_if.driver) || fleet->what_if.gpus.count;
}

bool group_works(const struct fleet *fleet, const struct group *group)
{
    enum verdict verdict = group->judgement->verdict;
    return verdict == VERDICT_OK || (verdict == VERDICT_WARNING && !fleet->is_strict);
}

bool group_changes(const struct group *group)
{
    return group->before && group->before->verdict != group->judgement->verdict;
}

enum verdict fleet_verdict(const struct fleet *fleet)
{
    bool is_judged = false;
    enum verdict worst = VERDICT_OK;
    VEC_EACH (group, fleet->groups) {
        if ((*group)->host.has_no_gpu)
            continue;
        is_judged = true;
        worst = (*group)->judgement->verdict > worst ? (*group)->judgement->verdict : worst;
    }
    return is_judged ? worst : VERDICT_UNKNOWN;
}

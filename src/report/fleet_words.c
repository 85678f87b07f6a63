#include "report/fleet.h"
#include "report/names.h"

#include <stdlib.h>
#include <string.h>

static const enum verdict BEST_FIRST[] = {VERDICT_OK, VERDICT_WARNING, VERDICT_UNKNOWN,
                                          VERDICT_BROKEN};

const char *fleet_count_text(struct arena *arena, size_t count)
{
    return text_format(arena, "%zu node%s", count, count == 1 ? "" : "s");
}

static const char *gpus_text(struct arena *arena, gpu_list gpus)
{
    text_list names = {0};
    VEC_EACH (gpu, gpus) {
        const char *code = text_format(arena, "sm_%d%d", gpu->cc.part[0], gpu->cc.part[1]);
        VEC_PUSH(arena, names,
                 version_known(gpu->cc) && !text_equal(gpu->name, code)
                     ? text_format(arena, "%s (%s)", gpu->name, code)
                     : gpu->name);
    }
    return text_join(arena, names, " + ");
}

const char *fleet_scope_text(const struct fleet *fleet)
{
    struct arena *arena = fleet->arena;
    text_list assumed = {0};
    if (version_known(fleet->what_if.driver))
        VEC_PUSH(arena, assumed, text_format(arena, "driver %s", fleet->what_if.driver.text));
    if (fleet->what_if.gpus.count)
        VEC_PUSH(arena, assumed, gpus_text(arena, fleet->what_if.gpus));
    return text_format(arena, "%s%s%s", fleet_count_text(arena, fleet->nodes.count),
                       assumed.count ? ", as if each had " : "",
                       text_join(arena, assumed, " and "));
}

const char *fleet_summary_text(const struct fleet *fleet)
{
    struct arena *arena = fleet->arena;
    size_t counts[COUNT_OF(BEST_FIRST)] = {0};
    size_t working = 0;
    size_t without_gpu = 0;
    VEC_EACH (group, fleet->groups) {
        size_t count = (*group)->names.count;
        *((*group)->host.has_no_gpu ? &without_gpu : &counts[(*group)->judgement->verdict]) +=
            count;
        working += group_works(fleet, *group) ? count : 0;
    }
    text_list parts = {0};
    for (size_t i = 0; i < COUNT_OF(BEST_FIRST); i++) {
        if (counts[BEST_FIRST[i]])
            VEC_PUSH(
                arena, parts,
                text_format(arena, "%zu %s", counts[BEST_FIRST[i]], VERDICT_NAMES[BEST_FIRST[i]]));
    }
    if (without_gpu)
        VEC_PUSH(arena, parts, text_format(arena, "%zu without a GPU", without_gpu));
    return text_format(arena, "it should work on %zu of %s (%s)", working,
                       fleet_count_text(arena, fleet->nodes.count), text_join(arena, parts, ", "));
}

static text_list names_that_change(const struct fleet *fleet, enum verdict from, enum verdict to)
{
    text_list names = {0};
    VEC_EACH (node, fleet->nodes) {
        const struct group *group = node->group;
        if (group_changes(group) && group->before->verdict == from &&
            group->judgement->verdict == to)
            VEC_PUSH(fleet->arena, names, node->name);
    }
    return names;
}

text_list fleet_change_lines(const struct fleet *fleet)
{
    enum { NAMES_BYTES = 240 };
    struct arena *arena = fleet->arena;
    text_list lines = {0};
    for (size_t to = 0; to < COUNT_OF(BEST_FIRST); to++) {
        for (size_t from = COUNT_OF(BEST_FIRST); from--;) {
            text_list names = names_that_change(fleet, BEST_FIRST[from], BEST_FIRST[to]);
            if (names.count)
                VEC_PUSH(arena, lines,
                         text_format(arena, "from %s to %s, %s: %s",
                                     VERDICT_NAMES[BEST_FIRST[from]], VERDICT_NAMES[BEST_FIRST[to]],
                                     fleet_count_text(arena, names.count),
                                     node_names_text(arena, names, NAMES_BYTES)));
        }
    }
    if (!lines.count && fleet_has_what_if(fleet))
        VEC_PUSH(arena, lines, "no node's verdict changes");
    return lines;
}

const char *fleet_hint_text(const struct fleet *fleet)
{
    return fleet->has_own_checks ? "For a node's fixes: cudawhy --snapshot FILE"
                                 : "For a group's fixes: cudawhy check, with its --driver and "
                                   "--gpu in place of --nodes";
}

const char *group_verdict_text(const struct group *group)
{
    return group->host.has_no_gpu ? "no GPU" : VERDICT_NAMES[group->judgement->verdict];
}

const char *group_driver_text(const struct group *group)
{
    return version_known(group->host.driver) ? group->host.driver.text : "unknown";
}

const char *group_gpus_text(struct arena *arena, const struct group *group)
{
    const struct node_host *host = &group->host;
    const char *gpus = host->gpus.count ? gpus_text(arena, host->gpus) : "unknown GPU";
    return host->machine && host->machine != MACHINE_X86_64
               ? text_format(arena, "%s, %s", gpus, processor_name(host->machine))
               : gpus;
}

const char *node_names_text(struct arena *arena, text_list names, size_t most_bytes)
{
    const char *all = text_join(arena, names_in_ranges(arena, names), ", ");
    if (strlen(all) <= most_bytes)
        return all;
    const char *comma = memrchr(all, ',', most_bytes);
    return text_format(arena, "%.*s, ...", (int)(comma ? comma - all : (ptrdiff_t)most_bytes), all);
}

static const char *requirement_text(struct arena *arena,
                                    const struct label_requirement *requirement)
{
    return text_format(arena, "{key: %s, operator: In, values: [\"%s\"]}", requirement->key,
                       text_join(arena, requirement->values, "\", \""));
}

text_list affinity_lines(struct arena *arena, const struct selectors *selectors)
{
    text_list lines = text_words(arena,
                                 "affinity:\n"
                                 "  nodeAffinity:\n"
                                 "    requiredDuringSchedulingIgnoredDuringExecution:\n"
                                 "      nodeSelectorTerms:",
                                 "\n");
    VEC_EACH (each, selectors->terms) {
        if (selectors->is_by_name) {
            VEC_PUSH(arena, lines,
                     text_format(arena, "      - matchFields: [%s]",
                                 requirement_text(arena, each->items)));
            continue;
        }
        VEC_PUSH(arena, lines, "      - matchExpressions:");
        VEC_EACH (requirement, *each)
            VEC_PUSH(arena, lines,
                     text_format(arena, "        - %s", requirement_text(arena, requirement)));
    }
    return selectors->terms.count ? lines : (text_list){0};
}

// Double quotes keep the brackets from every shell, cmd too.
text_list slurm_lines(struct arena *arena, const struct selectors *selectors)
{
    text_list lines = {0};
    if (selectors->working)
        VEC_PUSH(arena, lines, text_format(arena, "--nodelist=\"%s\"", selectors->working));
    if (selectors->others)
        VEC_PUSH(arena, lines, text_format(arena, "--exclude=\"%s\"", selectors->others));
    return lines;
}

const char *fleet_headline(const struct fleet *fleet)
{
    const struct group *largest = NULL;
    size_t working = 0;
    VEC_EACH (each, fleet->groups) {
        const struct group *group = *each;
        working += group_works(fleet, group) ? group->names.count : 0;
        bool has_verdict =
            !group->host.has_no_gpu && group->judgement->verdict == fleet_verdict(fleet);
        if (has_verdict && (!largest || group->names.count > largest->names.count))
            largest = group;
    }
    const char *count = text_format(fleet->arena, "it should work on %zu of %s", working,
                                    fleet_count_text(fleet->arena, fleet->nodes.count));
    const struct judgement *judgement = largest ? largest->judgement : NULL;
    const char *cause = !judgement ? NULL
                        : judgement->verdict != VERDICT_UNKNOWN && judgement->findings.count
                            ? judgement->findings.items[0]->message
                            : judgement->reason;
    return cause ? text_format(fleet->arena, "%s; on %s, %s", count,
                               fleet_count_text(fleet->arena, largest->names.count), cause)
                 : fleet_summary_text(fleet);
}

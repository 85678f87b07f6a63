#include "report/fleet.h"
#include "report/json_values.h"
#include "report/names.h"

static json_t *before_json(const struct group *group)
{
    const struct judgement *before = group->before;
    return before ? json_pack("{ss so}", "verdict", VERDICT_NAMES[before->verdict], "codes",
                              json_of_texts(before->codes))
                  : json_null();
}

static json_t *node_json(const struct fleet *fleet, const struct fleet_node *node)
{
    const struct group *group = node->group;
    return json_pack("{so ss so sb so so sI}", "name", json_of_text(node->name), "verdict",
                     VERDICT_NAMES[group->judgement->verdict], "codes",
                     json_of_texts(group->judgement->codes), "works", group_works(fleet, group),
                     "reason", json_of_text(group->judgement->reason), "before", before_json(group),
                     "group", (json_int_t)group->number);
}

static json_t *group_json(const struct group *group)
{
    const struct node_host *host = &group->host;
    json_t *entry = json_pack("{sI so so sb so ss so so}", "count", (json_int_t)group->names.count,
                              "driver", json_of_version(host->driver), "gpus",
                              json_of_gpus(host->gpus), "no_gpu", host->has_no_gpu, "machine",
                              json_of_text(host->machine ? processor_name(host->machine) : NULL),
                              "verdict", VERDICT_NAMES[group->judgement->verdict], "reason",
                              json_of_text(group->judgement->reason), "before", before_json(group));
    json_t *findings = json_add_array(entry, "findings");
    VEC_EACH (finding, group->judgement->findings)
        json_array_append_new(findings, json_pack("{ss ss so so}", "code", (*finding)->key.code,
                                                  "severity", SEVERITY_NAMES[(*finding)->severity],
                                                  "message", json_of_text((*finding)->message),
                                                  "evidence", json_of_texts((*finding)->evidence)));
    return entry;
}

static json_t *selectors_json(struct arena *arena, const struct selectors *selectors)
{
    text_list lines = affinity_lines(arena, selectors);
    const char *yaml = text_format(arena, "%s\n", text_join(arena, lines, "\n"));
    return json_pack("{so so so}", "kubernetes", json_of_text(lines.count ? yaml : NULL),
                     "slurm_nodelist", json_of_text(selectors->working), "slurm_exclude",
                     json_of_text(selectors->others));
}

// The nodes are written one at a time, a line each, and are never all in memory as JSON.
void json_print_fleet(FILE *out, const struct fleet *fleet, const struct selectors *selectors)
{
    fprintf(out, "{\n  \"schema\": %d,\n  \"verdict\": \"%s\",\n  \"nodes\": [", SCHEMA,
            VERDICT_NAMES[fleet_verdict(fleet)]);
    VEC_EACH (node, fleet->nodes) {
        json_t *entry = allocated_or_exit(node_json(fleet, node));
        fputs(node == fleet->nodes.items ? "\n    " : ",\n    ", out);
        json_dumpf(entry, out, JSON_ENSURE_ASCII);
        json_decref(entry);
    }
    fputs("\n  ],", out);
    json_t *rest = allocated_or_exit(json_object());
    json_t *groups = json_add_array(rest, "groups");
    VEC_EACH (group, fleet->groups)
        json_array_append_new(groups, group_json(*group));
    json_object_set_new(rest, "assumed",
                        json_pack("{so so}", "driver", json_of_version(fleet->what_if.driver),
                                  "gpus", json_of_gpus(fleet->what_if.gpus)));
    json_object_set_new(rest, "selectors", selectors_json(fleet->arena, selectors));
    json_add_doubts(rest, fleet->unchecked);
    json_dumpf(rest, out, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_EMBED);
    fputs("}\n", out);
    json_decref(rest);
}

#include "fleet/selectors.h"

#include "base/regex.h"

#include <string.h>

// Kubernetes demands a DNS subdomain. In Slurm's lists, commas and brackets are syntax.
static const char KUBERNETES_NAME[] =
    "\\A(?=.{1,253}\\z)([a-z\\d](?:[-a-z\\d]*[a-z\\d])?)(?:\\.(?1))*\\z";
static const char SLURM_NAME[] = "\\A\\w[-.\\w]*\\z";

static text_list names_for(struct fleet *fleet, const char *scheduler, const char *pattern,
                           bool works)
{
    struct arena *arena = fleet->arena;
    struct regex *regex = regex_compile(arena, pattern);
    text_list names = {0};
    text_list refused = {0};
    VEC_EACH (node, fleet->nodes) {
        if (group_works(fleet, node->group) != works)
            continue;
        text_list *list = regex_find(regex, node->name, strlen(node->name), 0) ? &names : &refused;
        VEC_PUSH(arena, *list, node->name);
    }
    regex_release(regex);
    if (refused.count)
        doubt_add(
            arena, &fleet->unchecked,
            text_format(arena, "`%s`%s", refused.items[0],
                        refused.count > 1 ? text_format(arena, " and %zu more", refused.count - 1)
                                          : ""),
            text_format(arena, "%s has no such names, so its selector leaves them out", scheduler));
    return names;
}

static const char *slurm_list(struct fleet *fleet, bool works)
{
    text_list names = names_for(fleet, "Slurm", SLURM_NAME, works);
    return names.count ? text_join(fleet->arena, names_in_ranges(fleet->arena, names), ",") : NULL;
}

// A requirement on a field takes exactly one value.
static void select_by_name(struct fleet *fleet, struct selectors *selectors)
{
    text_list names = names_for(fleet, "Kubernetes", KUBERNETES_NAME, true);
    selectors->is_by_name = true;
    VEC_EACH (name, names) {
        struct label_requirement *requirement = ARENA_NEW(fleet->arena, struct label_requirement);
        *requirement = (struct label_requirement){"metadata.name", {name, 1, 1}};
        VEC_PUSH(fleet->arena, selectors->terms, (term){requirement, 1, 1});
    }
}

struct selectors fleet_selectors(struct fleet *fleet)
{
    struct selectors selectors = {.working = slurm_list(fleet, true)};
    if (selectors.working)
        selectors.others = slurm_list(fleet, false);
    if (!select_by_labels(fleet, &selectors))
        select_by_name(fleet, &selectors);
    return selectors;
}

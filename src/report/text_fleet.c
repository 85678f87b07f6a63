#include "report/fleet.h"
#include "report/names.h"
#include "report/rows.h"
#include "report/text.h"

#include <string.h>

enum { NAMES_BYTES = 180, SHORT_SELECTOR_BYTES = 1000 };

static const enum mark MARKS[] = {[VERDICT_OK] = MARK_GOOD,
                                  [VERDICT_UNKNOWN] = MARK_UNKNOWN,
                                  [VERDICT_WARNING] = MARK_WARNING,
                                  [VERDICT_BROKEN] = MARK_BAD};

// Nodes keep their names in a public report, even one that is this machine's.
static struct terminal for_names(const struct terminal *terminal)
{
    struct terminal open = *terminal;
    open.privacy = NULL;
    return open;
}

static void print_group(struct terminal *terminal, const struct group *group)
{
    struct arena *arena = terminal->arena;
    const struct judgement *judgement = group->judgement;
    const char *count = fleet_count_text(arena, group->names.count);
    if (group->host.has_no_gpu)
        print_row(terminal, MARK_NONE, count, "", "no NVIDIA GPU", NULL);
    else
        print_row(terminal, MARKS[judgement->verdict], count, group_driver_text(group),
                  text_format(arena, "%s: %s%s%s", group_gpus_text(arena, group),
                              group_verdict_text(group), group_changes(group) ? ", was " : "",
                              group_changes(group) ? VERDICT_NAMES[group->before->verdict] : ""),
                  NULL);
    struct terminal open = for_names(terminal);
    print_at(&open, TITLE_COLUMN, DIM, node_names_text(arena, group->names, NAMES_BYTES));
    VEC_EACH (finding, judgement->findings) {
        print_at(terminal, TITLE_COLUMN, (*finding)->severity == SEVERITY_ERROR ? RED : YELLOW,
                 text_format(arena, "%s[%s]: %s", SEVERITY_NAMES[(*finding)->severity],
                             (*finding)->key.code, (*finding)->message));
        for (size_t i = 0; terminal->is_verbose && i < (*finding)->evidence.count; i++)
            print_at(terminal, TITLE_COLUMN + 2, DIM,
                     text_format(arena, "- %s", (*finding)->evidence.items[i]));
    }
    if (judgement->reason && !group->host.has_no_gpu)
        print_at(terminal, TITLE_COLUMN, PLAIN, judgement->reason);
}

// The lines are never wrapped, so that they can be pasted.
static void print_selector(struct terminal *terminal, const char *title, text_list lines,
                           bool is_expected)
{
    if (!lines.count)
        return;
    terminal_end_line(terminal);
    if (!is_expected && strlen(text_join(terminal->arena, lines, "")) > SHORT_SELECTOR_BYTES) {
        print_at(terminal, 0, DIM, text_format(terminal->arena, "%s: see --json", title));
        return;
    }
    print_at(terminal, 0, BOLD, text_format(terminal->arena, "%s:", title));
    struct terminal open = for_names(terminal);
    VEC_EACH (line, lines) {
        terminal_tab(&open, 2);
        terminal_put(&open, PLAIN, *line);
        terminal_end_line(&open);
    }
}

void text_print_groups(struct terminal *terminal, const struct fleet *fleet,
                       const struct selectors *selectors)
{
    struct arena *arena = terminal->arena;
    enum verdict verdict = fleet_verdict(fleet);
    print_at(terminal, 0, BOLD,
             text_format(arena, "%s  on %s", fleet->title, fleet_scope_text(fleet)));
    if (fleet_has_what_if(fleet))
        print_at(terminal, 2, DIM, "the rows name the drivers and GPUs that they have now");
    VEC_EACH (group, fleet->groups)
        print_group(terminal, *group);
    text_print_unchecked(terminal, fleet->unchecked);

    bool is_kubernetes = fleet->label_sets.count;
    print_selector(terminal, "Kubernetes, in the pod's spec", affinity_lines(arena, selectors),
                   is_kubernetes);
    print_selector(terminal, "Slurm, for sbatch or srun", slurm_lines(arena, selectors),
                   !is_kubernetes);
    terminal_end_line(terminal);
    if (verdict == VERDICT_WARNING || verdict == VERDICT_BROKEN)
        print_at(terminal, 0, DIM, fleet_hint_text(fleet));
    text_list changes = fleet_change_lines(fleet);
    struct terminal open = for_names(terminal);
    VEC_EACH (change, changes)
        print_at(&open, 0, PLAIN, *change);
    print_at(terminal, 0, PLAIN, text_format(arena, "In all, %s.", fleet_summary_text(fleet)));
}

void text_print_fleet(struct terminal *terminal, const struct fleet *fleet,
                      const struct selectors *selectors)
{
    text_print_headline(terminal, fleet_verdict(fleet), fleet_headline(fleet));
    terminal_end_line(terminal);
    text_print_groups(terminal, fleet, selectors);
}

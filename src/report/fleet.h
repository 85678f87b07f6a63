// The reports of `fleet`, and the words and the matrix that they share.
#pragma once

#include "fleet/selectors.h"
#include "report/terminal.h"

void text_print_fleet(struct terminal *terminal, const struct fleet *fleet,
                      const struct selectors *selectors);
void markdown_print_fleet(struct terminal *terminal, const struct fleet *fleet,
                          const struct selectors *selectors);
void html_print_fleet(struct terminal *terminal, const struct fleet *fleet,
                      const struct selectors *selectors);
void json_print_fleet(FILE *out, const struct fleet *fleet, const struct selectors *selectors);

// This is text_print_fleet() without its first line.
void text_print_groups(struct terminal *terminal, const struct fleet *fleet,
                       const struct selectors *selectors);
// Returns how many nodes work, and the cause that keeps the most of the others from it.
const char *fleet_headline(const struct fleet *fleet);
// "1 node", "2 nodes".
const char *fleet_count_text(struct arena *arena, size_t count);
// "120 nodes, as if each had driver 580".
const char *fleet_scope_text(const struct fleet *fleet);
// "it works on 96 of 120 nodes: 90 ok, 6 warning, ...".
const char *fleet_summary_text(const struct fleet *fleet);
// A line for each change that the what-if makes; the worst comes last.
text_list fleet_change_lines(const struct fleet *fleet);
// How to see more of one group.
const char *fleet_hint_text(const struct fleet *fleet);

const char *group_verdict_text(const struct group *group);
const char *group_driver_text(const struct group *group);
const char *group_gpus_text(struct arena *arena, const struct group *group);
// In ranges, and cut short after about `most_bytes`.
const char *node_names_text(struct arena *arena, text_list names, size_t most_bytes);

// Lines of YAML for a pod's `spec`, and of options for sbatch and srun. Each may be empty.
text_list affinity_lines(struct arena *arena, const struct selectors *selectors);
text_list slurm_lines(struct arena *arena, const struct selectors *selectors);

typedef VEC(const struct group *) matrix_cell;

// GPUs by drivers. It is empty where it would be too large to read.
struct matrix {
    text_list gpus;
    text_list drivers;
    matrix_cell *cells; // row by row
};

struct matrix fleet_matrix(const struct fleet *fleet);

// The matrix as a table, and then the text report in an indented block.
#include "report/fleet.h"
#include "report/markdown.h"
#include "report/names.h"

// Only a backtick ends a code span, and only a bar the cell around it.
static void print_code(struct terminal *terminal, const char *text)
{
    fputc('`', terminal->out);
    for (const char *at = terminal_shown(terminal, text); *at; at++)
        fprintf(terminal->out, *at == '`' || *at == '|' ? "\\x%02x" : "%c", (unsigned char)*at);
    fputc('`', terminal->out);
}

static void print_cell(FILE *out, matrix_cell cell)
{
    VEC_EACH (place, cell) {
        const struct group *group = *place;
        const char *stress = group->judgement->verdict == VERDICT_BROKEN ? "**" : "";
        fprintf(out, "%s %s%zu %s%s", place == cell.items ? "" : ",", stress, group->names.count,
                group_verdict_text(group), stress);
        if (group_changes(group))
            fprintf(out, " (was %s)", VERDICT_NAMES[group->before->verdict]);
    }
    fputs(" |", out);
}

static void print_matrix(struct terminal *terminal, const struct matrix *matrix)
{
    FILE *out = terminal->out;
    fputs("| GPU, by driver |", out);
    VEC_EACH (driver, matrix->drivers)
        fprintf(out, " %s |", *driver);
    fputs("\n|", out);
    for (size_t i = 0; i <= matrix->drivers.count; i++)
        fputs(" --- |", out);
    const matrix_cell *cell = matrix->cells;
    VEC_EACH (gpus, matrix->gpus) {
        fputs("\n| ", out);
        print_code(terminal, *gpus);
        fputs(" |", out);
        for (size_t i = 0; i < matrix->drivers.count; i++)
            print_cell(out, *cell++);
    }
    fputs("\n\n", out);
}

void markdown_print_fleet(struct terminal *terminal, const struct fleet *fleet,
                          const struct selectors *selectors)
{
    markdown_print_heading(terminal, fleet_verdict(fleet), fleet_headline(fleet));
    fputc('\n', terminal->out);
    struct matrix matrix = fleet_matrix(fleet);
    if (matrix.cells)
        print_matrix(terminal, &matrix);
    text_print_groups(terminal, fleet, selectors);
    markdown_print_version(terminal);
}

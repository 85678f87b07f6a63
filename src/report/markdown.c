// Names from the machine stand only in code spans and indented blocks, where they cannot be markup
// or mentions.
#include "report/markdown.h"

#include "report/headline.h"
#include "report/names.h"
#include "report/text.h"
#include "snapshot/variables.h"

static void add_libraries(struct arena *arena, const struct process *process, text_list *lines)
{
    VEC_EACH (library, process->libraries) {
        if (!library->identity.component || (library->when == LOAD_OPTIONAL && !library->path))
            continue;
        text_list_add_once(
            arena, lines,
            text_format(arena, "%-12s %-11s %s", library->identity.component->title,
                        library->version.text,
                        library->path ? library->path : STATUS_NAMES[library->status]));
    }
}

static void print_details(struct terminal *terminal, const struct diagnosis *diagnosis)
{
    struct arena *arena = terminal->arena;
    text_list lines = {0};
    VEC_EACH (process, diagnosis->examination.processes)
        add_libraries(arena, process, &lines);
    if (!lines.count || diagnosis->examination.processes.items[0].is_logged)
        return;
    text_list variables = text_list_sorted(
        arena, public_variables(arena, diagnosis->examination.processes.items[0].environment));
    VEC_EACH (variable, variables)
        VEC_PUSH(arena, lines, *variable);
    fputs("\n<details><summary>Versions, libraries and variables</summary>\n\n", terminal->out);
    if (!terminal->is_verbose) {
        text_print_picture(terminal, diagnosis);
        terminal_end_line(terminal);
    }
    VEC_EACH (line, lines) {
        terminal_put(terminal, PLAIN, *line);
        terminal_end_line(terminal);
    }
    fputs("\n</details>\n", terminal->out);
}

void markdown_print_heading(struct terminal *terminal, enum verdict verdict, const char *sentence)
{
    // Only a backtick ends a code span.
    fprintf(terminal->out, "### %s: `", VERDICT_NAMES[verdict]);
    for (const char *at = terminal_shown(terminal, sentence); *at; at++)
        fputc(*at == '`' ? '\'' : *at, terminal->out);
    fputs("`\n", terminal->out);
}

void markdown_print_version(const struct terminal *terminal)
{
    fputs("\n<sub>cudawhy " CUDAWHY_VERSION "</sub>\n", terminal->out);
}

void markdown_print_diagnosis(struct terminal *terminal, const struct diagnosis *diagnosis)
{
    markdown_print_heading(terminal, diagnosis->verdict, headline_of(terminal->arena, diagnosis));
    text_print_body(terminal, diagnosis);
    print_details(terminal, diagnosis);
    markdown_print_version(terminal);
}

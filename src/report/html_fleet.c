// One page that needs nothing else. Its policy forbids scripts and requests, whatever it holds.
#include "report/fleet.h"
#include "report/names.h"

#include <stdint.h>
#include <string.h>

static const char HEAD[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<style>\n"
    ":root { color-scheme: light dark; --page: #fff; --text: #1f2328; --dim: #57606a;\n"
    "  --line: #d0d7de; --ok: #d3f3db; --warning: #fdeeb3; --broken: #ffd5d2;\n"
    "  --unknown: #eceff2 }\n"
    "@media (prefers-color-scheme: dark) { :root { --page: #0f1317; --text: #e6edf3;\n"
    "  --dim: #a3adb8; --line: #39414a; --ok: #17452a; --warning: #574409; --broken: #6e2024;\n"
    "  --unknown: #262c33 } }\n"
    "body { max-width: 72rem; margin: 2rem auto; padding: 0 1rem; background: var(--page);\n"
    "  color: var(--text); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }\n"
    "h1 { font-size: 1.4rem; margin: 0 } h2 { font-size: 1.1rem; margin: 2rem 0 .5rem }\n"
    "h3 { font-size: 1rem; margin: 0 } p, ul { margin: .3rem 0 } .dim { color: var(--dim) }\n"
    ".wide, pre { overflow-x: auto }\n"
    "pre { padding: .7rem; border-radius: 6px; background: var(--unknown); font-size: 13px }\n"
    "table { border-collapse: collapse; overflow-wrap: normal }\n"
    "th, td { padding: .3rem .5rem; border: 1px solid var(--line); white-space: nowrap }\n"
    "tbody th { text-align: left; position: sticky; left: 0; background: var(--page) }\n"
    "td a { display: block; margin: 2px 0; text-align: center; text-decoration: none }\n"
    "td a:hover, td a:focus, section:target { outline: 2px solid var(--dim) }\n"
    ".ok, .warning, .broken, .unknown { padding: .15rem .5rem; border-radius: 6px;\n"
    "  color: var(--text); print-color-adjust: exact }\n"
    ".ok { background: var(--ok) } .warning { background: var(--warning) }\n"
    ".broken { background: var(--broken) } .unknown { background: var(--unknown) }\n"
    "section { margin: .6rem 0; padding: .7rem; border: 1px solid var(--line);\n"
    "  border-radius: 6px } summary { cursor: pointer }\n"
    "</style>\n";

// The only way by which a name reaches the page.
static void put(struct terminal *terminal, const char *before, const char *text, const char *after)
{
    fputs(before, terminal->out);
    for (const char *at = terminal_shown(terminal, text); *at; at++) {
        if (strchr("<>&\"'", *at))
            fprintf(terminal->out, "&#%d;", *at);
        else
            fputc(*at, terminal->out);
    }
    fputs(after, terminal->out);
}

static void print_cell(FILE *out, matrix_cell cell)
{
    fputs("<td>", out);
    VEC_EACH (place, cell) {
        const struct group *group = *place;
        const char *verdict = group_verdict_text(group);
        fprintf(out, "<a class=\"%s\" href=\"#group-%zu\"><b>%zu</b> %s", verdict, group->number,
                group->names.count, verdict);
        if (group_changes(group))
            fprintf(out, "<br><small>was %s</small>", VERDICT_NAMES[group->before->verdict]);
        fputs("</a>", out);
    }
    fputs("</td>", out);
}

static void print_matrix(struct terminal *terminal, const struct fleet *fleet)
{
    FILE *out = terminal->out;
    struct matrix matrix = fleet_matrix(fleet);
    if (!matrix.cells)
        return;
    fprintf(out, "<h2>Nodes by GPU and driver%s</h2>\n<div class=\"wide\"><table>\n<thead><tr><td>",
            fleet_has_what_if(fleet) ? ", as they have them now" : "");
    fputs("</td>", out);
    VEC_EACH (driver, matrix.drivers)
        put(terminal, "<th scope=\"col\">", *driver, "</th>");
    fputs("</tr></thead>\n<tbody>\n", out);
    const matrix_cell *cell = matrix.cells;
    VEC_EACH (gpus, matrix.gpus) {
        put(terminal, "<tr><th scope=\"row\">", *gpus, "</th>");
        for (size_t i = 0; i < matrix.drivers.count; i++)
            print_cell(out, *cell++);
        fputs("</tr>\n", out);
    }
    fputs("</tbody></table></div>\n", out);
}

static void print_finding(struct terminal *terminal, const struct finding *finding)
{
    fprintf(terminal->out, "<details><summary><b>%s[%s]</b> ", SEVERITY_NAMES[finding->severity],
            finding->key.code);
    put(terminal, "", finding->message, "</summary><ul>\n");
    VEC_EACH (note, finding->evidence)
        put(terminal, "<li>", *note, "</li>\n");
    fputs("</ul></details>\n", terminal->out);
}

static void print_group(struct terminal *terminal, const struct group *group)
{
    enum { SHORT_BYTES = 300 };
    struct arena *arena = terminal->arena;
    const struct judgement *judgement = group->judgement;
    const char *count = fleet_count_text(arena, group->names.count);
    fprintf(terminal->out, "<section id=\"group-%zu\"><h3><span class=\"%s\">%s%s%s</span> %s",
            group->number, VERDICT_NAMES[judgement->verdict], group_verdict_text(group),
            group_changes(group) ? ", was " : "",
            group_changes(group) ? VERDICT_NAMES[group->before->verdict] : "", count);
    if (!group->host.has_no_gpu) {
        put(terminal, ": ", group_gpus_text(arena, group), "");
        put(terminal, ", driver ", group_driver_text(group), "");
    }
    fputs("</h3>\n", terminal->out);
    const char *names = node_names_text(arena, group->names, SIZE_MAX);
    if (strlen(names) > SHORT_BYTES)
        put(terminal, "<details><summary>their names</summary><p class=\"dim\">", names,
            "</p></details>\n");
    else
        put(terminal, "<p class=\"dim\">", names, "</p>\n");
    VEC_EACH (finding, judgement->findings)
        print_finding(terminal, *finding);
    if (judgement->reason)
        put(terminal, "<p>", judgement->reason, "</p>\n");
    fputs("</section>\n", terminal->out);
}

static void print_selector(struct terminal *terminal, const char *title, text_list lines)
{
    enum { SHORT_LINES = 30 };
    if (!lines.count)
        return;
    fprintf(terminal->out, "<details%s><summary>%s</summary><pre>",
            lines.count <= SHORT_LINES ? " open" : "", title);
    VEC_EACH (line, lines)
        put(terminal, "", *line, "\n");
    fputs("</pre></details>\n", terminal->out);
}

void html_print_fleet(struct terminal *terminal, const struct fleet *fleet,
                      const struct selectors *selectors)
{
    FILE *out = terminal->out;
    const char *verdict = VERDICT_NAMES[fleet_verdict(fleet)];
    fputs(HEAD, out);
    put(terminal, "<title>cudawhy fleet: ", fleet->title, "</title>\n</head>\n<body>\n");
    put(terminal, "<h1>", fleet->title, "</h1>\n");
    put(terminal, "<p class=\"dim\">on ", fleet_scope_text(fleet), "</p>\n");
    fprintf(out, "<p><b class=\"%s\">%s</b> %s</p>\n", verdict, verdict, fleet_summary_text(fleet));
    text_list changes = fleet_change_lines(fleet);
    VEC_EACH (change, changes)
        put(terminal, "<p>", *change, "</p>\n");
    print_matrix(terminal, fleet);
    if (selectors->terms.count || selectors->working)
        fputs("<h2>To run only where it works</h2>\n", out);
    print_selector(terminal, "Kubernetes, in the pod's spec",
                   affinity_lines(terminal->arena, selectors));
    print_selector(terminal, "Slurm, for sbatch or srun", slurm_lines(terminal->arena, selectors));
    fputs("<h2>Groups of equal hosts</h2>\n", out);
    for (size_t i = fleet->groups.count; i--;)
        print_group(terminal, fleet->groups.items[i]);
    if (fleet->unchecked.count)
        fputs("<h2>Not checked</h2>\n", out);
    VEC_EACH (doubt, fleet->unchecked) {
        put(terminal, "<p>", doubt->what, ": ");
        put(terminal, "", doubt->reason, "</p>\n");
    }
    put(terminal, "<p class=\"dim\">cudawhy " CUDAWHY_VERSION ". ", fleet_hint_text(fleet),
        "</p>\n</body>\n</html>\n");
}

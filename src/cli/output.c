#include "cli/output.h"

#include "cli/platform.h"
#include "fix/fixes.h"
#include "report/health.h"
#include "report/json.h"
#include "report/markdown.h"
#include "report/text.h"
#include "snapshot/privacy.h"

#include <stdlib.h>

enum exit_status fail(struct arena *arena, const struct options *options, const char *message)
{
    if (options->format == FORMAT_JSON)
        json_print_error(stdout, message);
    platform_use_locale(false);
    fflush(stdout); // so that a shared terminal shows things in order
    fprintf(stderr, "cudawhy: %s\n", terminal_safe(arena, message));
    return EXIT_FAILED;
}

struct terminal terminal_on(FILE *out, const struct world *world, const struct options *options)
{
    // Only now: in a UTF-8 locale fnmatch() is several times slower.
    platform_use_locale(options->format != FORMAT_TEXT);
    struct terminal terminal = platform_terminal(out);
    terminal.arena = world->arena;
    terminal.is_verbose = options->verbose;
    terminal.colour = platform_is_terminal(out) && !text_is_set(getenv("NO_COLOR")) &&
                      !text_equal(getenv("TERM"), "dumb");
    terminal.home = world->is_live && !world->is_recorded ? terminal.home : NULL;
    if (options->format == FORMAT_MARKDOWN || options->format == FORMAT_HTML) {
        terminal.privacy = ARENA_NEW(world->arena, struct privacy);
        *terminal.privacy = privacy_of(world);
        if (options->command == COMMAND_FLEET)
            privacy_keep_hosts(terminal.privacy);
        terminal.is_indented = true;
        terminal.colour = false;
    }
    return terminal;
}

enum exit_status status_of(enum verdict verdict, bool has_warning, const struct options *options)
{
    if (verdict == VERDICT_BROKEN || (has_warning && options->strict))
        return EXIT_BROKEN;
    return verdict == VERDICT_UNKNOWN ? EXIT_NOT_JUDGED : EXIT_SOUND;
}

enum exit_status tell_diagnosis(const struct world *world, const struct options *options,
                                struct diagnosis *diagnosis, FILE *out)
{
    VEC_EACH (finding, diagnosis->findings)
        (*finding)->fixes.count = options->no_fixes ? 0 : (*finding)->fixes.count;
    struct terminal terminal = terminal_on(out, world, options);
    if (terminal.privacy && (options->log || options->command == COMMAND_EXPLAIN))
        privacy_add_logged(terminal.privacy, diagnosis->logged_names.users,
                           diagnosis->logged_names.hosts);
    write_commands(world, diagnosis);
    if (options->format == FORMAT_JSON)
        json_print_diagnosis(out, diagnosis);
    else if (options->format == FORMAT_MARKDOWN)
        markdown_print_diagnosis(&terminal, diagnosis);
    else if (options->format == FORMAT_LINE)
        health_print_line(world->arena, out, diagnosis);
    else if (options->format == FORMAT_LABELS)
        health_print_labels(world->arena, out, diagnosis);
    else if (options->format == FORMAT_METRICS)
        health_print_metrics(world->arena, out, diagnosis);
    else
        text_print_diagnosis(&terminal, diagnosis);
    return status_of(diagnosis->verdict, diagnosis_has_faults(diagnosis), options);
}

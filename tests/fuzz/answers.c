#include "answers.h"

#include "fix/fixes.h"
#include "report/comparison.h"
#include "report/fleet.h"
#include "report/health.h"
#include "report/json.h"
#include "report/markdown.h"
#include "report/text.h"
#include "snapshot/privacy.h"
#include "snapshot/snapshot.h"

#include <locale.h>

static void ignore_progress(struct progress *progress, const char *place)
{
    (void)progress;
    (void)place;
}

struct progress silent_progress = {ignore_progress};

// As in the program, the work is done in the C locale, and a report may be written in another.
static void use_utf_8(bool is_wanted)
{
    static locale_t utf_8;
    utf_8 = utf_8 ? utf_8 : newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    uselocale(is_wanted ? utf_8 : LC_GLOBAL_LOCALE);
}

void report_diagnosis(const struct world *world, struct diagnosis *diagnosis)
{
    struct arena *arena = world->arena;
    struct terminal terminal = discarding_terminal(arena);
    struct privacy privacy = privacy_of(world);
    use_utf_8(true);
    write_commands(world, diagnosis);
    text_print_diagnosis(&terminal, diagnosis);
    json_print_diagnosis(discarded(), diagnosis);
    health_print_line(arena, discarded(), diagnosis);
    health_print_labels(arena, discarded(), diagnosis);
    health_print_metrics(arena, discarded(), diagnosis);
    use_utf_8(false);
    markdown_print_diagnosis(
        &(struct terminal){arena, discarded(), .privacy = &privacy, .is_indented = true},
        diagnosis);
}

void report_fleet(struct fleet *fleet)
{
    fleet_sort(fleet);
    struct selectors selectors = fleet_selectors(fleet);
    struct terminal terminal = discarding_terminal(fleet->arena);
    text_print_fleet(&terminal, fleet, &selectors);
    use_utf_8(true);
    json_print_fleet(discarded(), fleet, &selectors);
    html_print_fleet(&terminal, fleet, &selectors);
    markdown_print_fleet(&terminal, fleet, &selectors);
    use_utf_8(false);
}

static void answer_list(const struct world *world, const struct call *call)
{
    struct terminal terminal = discarding_terminal(world->arena);
    struct inventory inventory;
    if (take_inventory(world, call->options.operands, &silent_progress, &inventory))
        return;
    text_print_inventory(&terminal, &inventory, world_shell(world));
    json_print_inventory(discarded(), &inventory, world_shell(world));
}

static void answer_snapshot(const struct world *world, const struct call *call)
{
    json_t *document = NULL;
    const char *caveat = NULL;
    struct world watched = *world;
    if (!world->is_recorded && !world->wheel)
        snapshot_take(&watched, &call->question, &silent_progress, &document, &caveat);
    json_decref(document);
}

// The other side is the same world without its variables and with an old driver.
static void answer_diff(const struct world *world, const struct call *call,
                        const struct diagnosis *diagnosis)
{
    struct side sides[] = {{"one", *world, call->question, *diagnosis},
                           {"other", *world, .question = call->question}};
    sides[1].world.environment.assignments = (text_list){0};
    host_assume_driver(&sides[1].world.host, version_parse("384.81"));
    if (diagnose(&sides[1].world, &sides[1].question, &sides[1].diagnosis))
        return;
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        find_fixes(&sides[i].world, &sides[i].question, &sides[i].diagnosis);
    struct terminal terminal = discarding_terminal(world->arena);
    contrast_list contrasts = compare_sides(sides);
    text_print_comparison(&terminal, sides, contrasts);
    json_print_comparison(discarded(), sides, contrasts);
}

static void answer_from_diagnosis(const struct world *world, const struct call *call,
                                  struct diagnosis *diagnosis)
{
    const struct options *options = &call->options;
    struct terminal terminal = discarding_terminal(world->arena);
    if (options->command == COMMAND_WHY) {
        traced_list traces = trace_library(world->arena, diagnosis, options->operands.items[0]);
        text_print_traces(&terminal, traces, options->operands.items[0]);
        json_print_traces(discarded(), diagnosis, traces);
    } else if (options->command == COMMAND_NEEDS) {
        struct needs needs;
        needs_of(world, diagnosis, &needs);
        text_print_needs(&terminal, diagnosis, &needs);
        json_print_needs(discarded(), &needs);
    } else if (options->command == COMMAND_DIFF) {
        answer_diff(world, call, diagnosis);
    } else {
        if (!options->no_fixes)
            find_fixes(world, &call->question, diagnosis);
        report_diagnosis(world, diagnosis);
    }
}

void answer(const struct world *world, const struct call *call)
{
    struct diagnosis diagnosis;
    if (call->options.command == COMMAND_LIST)
        answer_list(world, call);
    else if (call->options.command == COMMAND_SNAPSHOT)
        answer_snapshot(world, call);
    else if (!diagnose(world, &call->question, &diagnosis))
        answer_from_diagnosis(world, call, &diagnosis);
}

#include "cli/surveys.h"

#include "cli/progress.h"
#include "diagnose/unrecorded.h"
#include "report/json.h"
#include "report/text.h"

static const char *diagnose_quickly(const struct world *world, struct question question,
                                    struct diagnosis *diagnosis)
{
    question.is_what_if = true;
    const char *error = diagnose(world, &question, diagnosis);
    // These answers have no verdict that could be unknown.
    return error ? error : read_errors_first(tree_read_errors(world->tree));
}

enum exit_status tell_why(const struct world *world, const struct question *question,
                          const struct options *options)
{
    struct diagnosis diagnosis;
    const char *error = diagnose_quickly(world, *question, &diagnosis);
    if (error)
        return fail(world->arena, options, error);
    traced_list traces = trace_library(world->arena, &diagnosis, options->operands.items[0]);
    struct terminal terminal = terminal_on(stdout, world, options);
    if (options->format == FORMAT_JSON) {
        json_print_traces(stdout, &diagnosis, traces);
        return EXIT_SOUND;
    }
    text_print_traces(&terminal, traces, options->operands.items[0]);
    doubt_list gaps = {0};
    doubt_gaps(world, 0, &gaps);
    text_print_unchecked(&terminal, gaps);
    return EXIT_SOUND;
}

enum exit_status tell_needs(const struct world *world, const struct question *question,
                            const struct options *options)
{
    // Device code is read only where there is a GPU, so any one is assumed.
    struct world anywhere = *world;
    host_assume_gpus(&anywhere.host,
                     (gpu_list){&(struct gpu){"GPU", version_make(8, 0, -1), .minor = -1}, 1, 1});
    struct diagnosis diagnosis;
    const char *error = diagnose_quickly(&anywhere, *question, &diagnosis);
    if (error)
        return fail(world->arena, options, error);
    struct needs needs;
    needs_of(world, &diagnosis, &needs);
    doubt_gaps(world, 0, &needs.unchecked);
    struct terminal terminal = terminal_on(stdout, world, options);
    if (options->format == FORMAT_JSON)
        json_print_needs(stdout, &needs);
    else
        text_print_needs(&terminal, &diagnosis, &needs);
    return EXIT_SOUND;
}

enum exit_status tell_installed(const struct world *world, const struct options *options)
{
    struct progress_line line = progress_start(true);
    struct inventory inventory;
    const char *error = take_inventory(world, options->operands, &line.progress, &inventory);
    progress_end(&line);
    if (error)
        return fail(world->arena, options, error);
    doubt_gaps(world, 0, &inventory.unchecked);
    struct terminal terminal = terminal_on(stdout, world, options);
    enum shell shell = world_shell(world);
    if (options->format == FORMAT_JSON)
        json_print_inventory(stdout, &inventory, shell);
    else
        text_print_inventory(&terminal, &inventory, shell);
    return EXIT_SOUND;
}

#include "cli/options.h"
#include "report/json.h"
#include "report/text.h"

#include <errno.h>
#include <langinfo.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum exit_status { EXIT_SOUND = 0, EXIT_BROKEN = 1, EXIT_FAILED = 2, EXIT_NOT_JUDGED = 3 };

static enum exit_status fail(struct arena *arena, const struct options *options,
                             const char *message)
{
    if (options->json)
        json_print_error(stdout, message);
    fprintf(stderr, "cudawhy: %s\n", terminal_safe(arena, message));
    return EXIT_FAILED;
}

static struct terminal standard_output(const struct world *world)
{
    return (struct terminal){
        .arena = world->arena,
        .out = stdout,
        .colour = isatty(STDOUT_FILENO) && !text_is_set(getenv("NO_COLOR")) &&
                  !text_equal(getenv("TERM"), "dumb"),
        .unicode = text_equal(nl_langinfo(CODESET), "UTF-8"),
        .home = world->is_live ? getenv("HOME") : NULL,
    };
}

static enum exit_status check(struct world world, const struct options *options)
{
    VEC_EACH (change, options->changes)
        world.environment =
            environment_with(world.arena, world.environment, change->name, change->value);
    if (version_known(options->driver))
        host_assume_driver(&world.host, options->driver);
    if (options->gpus.count)
        host_assume_gpus(&world.host, options->gpus);

    struct question question = {options->operands.count ? options->operands.items[0] : NULL,
                                options->imports};
    struct diagnosis diagnosis;
    const char *error = diagnose(&world, &question, &diagnosis);
    if (error)
        return fail(world.arena, options, error);
    struct terminal terminal = standard_output(&world);
    if (options->json)
        json_print_diagnosis(stdout, &diagnosis);
    else
        text_print_diagnosis(&terminal, &diagnosis);

    if (diagnosis.verdict == VERDICT_BROKEN ||
        (diagnosis.verdict == VERDICT_WARNING && options->strict))
        return EXIT_BROKEN;
    return diagnosis.verdict == VERDICT_UNKNOWN ? EXIT_NOT_JUDGED : EXIT_SOUND;
}

// As text, one bad file among many does not hide the others.
static enum exit_status inspect(const struct world *world, const struct options *options)
{
    enum exit_status status = EXIT_SOUND;
    struct terminal terminal = standard_output(world);
    VEC(struct inspection) files = {0};
    VEC_EACH (path, options->operands) {
        struct inspection file;
        const char *error = inspect_file(world, *path, &file);
        if (error && options->json)
            return fail(world->arena, options, error);
        if (error)
            status = fail(world->arena, options, error);
        else if (options->json)
            VEC_PUSH(world->arena, files, file);
        else
            text_print_inspection(&terminal, &file);
    }
    if (options->json)
        json_print_inspections(stdout, files.items, files.count);
    return status;
}

static enum exit_status run(struct arena *arena, int count, char **words)
{
    struct options options;
    const char *error = options_parse(arena, count, words, &options);
    if (error)
        return fail(arena, &options, error);
    if (options.command == COMMAND_HELP || options.command == COMMAND_VERSION) {
        fputs(options.command == COMMAND_HELP ? USAGE : "cudawhy " CUDAWHY_VERSION "\n", stdout);
        return EXIT_SOUND;
    }
    struct world world;
    if (!world_open(arena, options.root, &world))
        return fail(arena, &options,
                    text_format(arena, "cannot open the root `%s`: %s",
                                options.root ? options.root : "/", strerror(errno)));
    enum exit_status status =
        options.command == COMMAND_CHECK ? check(world, &options) : inspect(&world, &options);
    world_close(&world);
    return status;
}

int main(int count, char **words)
{
    setlocale(LC_CTYPE, "");
    struct arena arena = {0};
    enum exit_status status = run(&arena, count, words);
    arena_deinit(&arena);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fputs("cudawhy: the report could not be written\n", stderr);
        return EXIT_FAILED;
    }
    return (int)status;
}

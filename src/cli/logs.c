#include "cli/logs.h"

#include "base/spelling.h"
#include "cli/platform.h"
#include "diagnose/explanation.h"
#include "log/pages.h"
#include "log/read_log.h"
#include "os/machine.h"
#include "report/json.h"
#include "report/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *explain_stream(struct arena *arena, FILE *stream, const struct host *assumed,
                                  struct diagnosis *diagnosis)
{
    struct log_facts *log = ARENA_NEW(arena, struct log_facts);
    const char *error = read_log(arena, stream, log);
    if (!error)
        explain_log(arena, log, assumed, diagnosis);
    return error;
}

const char *explain_file(struct arena *arena, const char *name, const struct host *assumed,
                         struct diagnosis *diagnosis)
{
    bool is_input = text_equal(name, "-");
    FILE *stream = is_input ? platform_log_input() : fopen(name, "rb");
    if (!stream)
        return text_format(arena, "cannot open `%s`: %s", name, strerror(errno));
    const char *error = explain_stream(arena, stream, assumed, diagnosis);
    if (!is_input)
        fclose(stream);
    return error ? text_format(arena, "%s %s", is_input ? "the input" : file_title(arena, name),
                               error)
                 : NULL;
}

// People give a short message in place of a file's name.
static bool explain_words(struct arena *arena, const char *words, const struct host *assumed,
                          struct diagnosis *diagnosis)
{
    FILE *stream = fmemopen((void *)words, strlen(words), "r");
    bool is_known =
        stream && !explain_stream(arena, stream, assumed, diagnosis) && diagnosis->findings.count;
    if (stream)
        fclose(stream);
    return is_known;
}

enum exit_status explain(struct arena *arena, const struct options *options)
{
    const char *name = options->operands.count ? options->operands.items[0] : "-";
    // Of this machine only the shell counts, for which commands are written.
    struct world nowhere = {arena, .system = machine_system(), .shell = options->shell};
    nowhere.environment =
        (struct environment){machine_environment(arena), nowhere.system == SYSTEM_WINDOWS};
    struct page page;
    if (page_find(arena, name, &page)) {
        struct terminal terminal = terminal_on(stdout, &nowhere, options);
        if (options->format == FORMAT_JSON)
            json_print_page(stdout, &page);
        else
            text_print_page(&terminal, &page);
        return EXIT_SOUND;
    }
    bool is_at_windows = options->shell ? shell_is_of_windows(shell_named(options->shell))
                                        : nowhere.system == SYSTEM_WINDOWS;
    struct host assumed = {is_at_windows ? HOST_WINDOWS : HOST_LINUX,
                           .assumed_driver = options->driver, .gpus = options->gpus,
                           .gpus_are_assumed = options->gpus.count};
    struct diagnosis diagnosis = {0};
    bool is_file = text_equal(name, "-") || access(name, F_OK) == 0 || errno == EACCES;
    const char *error = is_file ? explain_file(arena, name, &assumed, &diagnosis) : NULL;
    if (!is_file && !explain_words(arena, name, &assumed, &diagnosis))
        error = text_format(
            arena, "`%s` is no file, no finding's code and no CUDA error that cudawhy knows%s",
            name, spelling_hint(arena, name, page_codes(arena)));
    if (error)
        return fail(arena, options, error);
    const struct host *logged = &diagnosis.examination.host;
    nowhere.system = logged->kind_is_presumed ? nowhere.system : host_system(logged);
    return tell_diagnosis(&nowhere, options, &diagnosis, stdout);
}

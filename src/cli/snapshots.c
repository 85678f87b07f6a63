#include "cli/snapshots.h"

#include "cli/draft.h"
#include "cli/progress.h"
#include "report/json.h"
#include "snapshot/snapshot.h"

enum exit_status write_snapshot(const struct subject *subject, const struct options *options)
{
    struct arena *arena = subject->world.arena;
    struct progress_line line = progress_start(true);
    json_t *document = NULL;
    const char *caveat = NULL;
    struct world watched = subject->world;
    const char *error =
        snapshot_take(&watched, &subject->question, &line.progress, &document, &caveat);
    progress_end(&line);
    size_t size = error ? 0 : json_dumpb(document, NULL, 0, JSON_COMPACT) + 1;
    if (size > SNAPSHOT_MAX_BYTES)
        error =
            text_format(arena, "the snapshot would be larger than %d MB; name a narrower target",
                        SNAPSHOT_MAX_BYTES >> 20);
    struct draft draft;
    error = error ? error : output_clash_in(&watched, options);
    error = error ? error : draft_start(arena, options->output, &draft);
    if (!error) {
        json_dumpf(document, draft.out, JSON_COMPACT);
        fputc('\n', draft.out);
        error = draft_finish(arena, &draft);
    }
    json_decref(document);
    if (error)
        return fail(arena, options, error);
    if (caveat)
        fprintf(stderr, "cudawhy: warning: %s\n", caveat);
    if (!draft.temporary)
        return EXIT_SOUND;
    if (options->format == FORMAT_JSON) {
        json_print_written(stdout, options->output, size, caveat);
        return EXIT_SOUND;
    }
    struct terminal terminal = terminal_on(stdout, &subject->world, options);
    terminal_put_wrapped(
        &terminal, PLAIN,
        text_format(arena,
                    "wrote `%s` (%zu kB). It names folders and packages, and leaves out the names "
                    "of users and of this machine. Whoever has it can run: cudawhy --snapshot FILE",
                    options->output, size / 1000 + 1),
        0);
    return EXIT_SOUND;
}

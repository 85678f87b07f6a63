// The start and the end of a log are read closely. Between them, every line is searched for the
// cues of the messages, and the lines around one are read closely.
#include "log/read_log.h"

#include "log/matcher.h"
#include "log/prefilter.h"

#include <string.h>

enum { HEAD = 256 << 10, TAIL = 64 << 10, PASSAGE = 64 << 10, CONTEXT = 1500 };

struct reader {
    struct arena scratch;
    struct log_file log;
    struct prefilter prefilter;
    struct matcher matcher;
    size_t next; // the start of the first line that has been neither read nor prefilterd
};

static size_t start_before(const struct log_file *log, size_t at, size_t distance)
{
    return log_line_start(log, at > distance ? at - distance : 0);
}

// A neighbour that is very long is no part of the message, and is not read twice.
static void read_around(struct reader *reader, size_t from, size_t to)
{
    const struct log_file *log = &reader->log;
    size_t start = start_before(log, from, CONTEXT);
    size_t end = log_line_end(log, to + CONTEXT);
    if (from - start > PASSAGE)
        start = log_line_end(log, start);
    if (end - to > PASSAGE || (end == log->size && !log->has_ended))
        end = log_line_start(log, end - 1);
    matcher_read(&reader->matcher, log->text + start, (end > to ? end : to) - start);
}

static void read_closely(struct reader *reader, size_t to)
{
    while (reader->next < to) {
        size_t end = log_line_end(&reader->log, reader->next + PASSAGE);
        end = end < to ? end : to;
        read_around(reader, reader->next, end);
        reader->next = end;
    }
}

// Where a program ran, and such facts as a few letters announce, show in all too many lines. They
// are taken from the lines around a message.
static bool is_worth_seeking(const struct log_wordings_row *row, const char *key)
{
    enum { SHORTEST_OF_A_FACT = 8 };
    return !text_starts_with(row->sign, "in-") &&
           (table_has(row->sign) || text_contains(row->wording, "{error}") ||
            strlen(key) >= SHORTEST_OF_A_FACT);
}

static void make_prefilter(struct reader *reader)
{
    cue_list cues = {0};
    VEC_EACH (wording, reader->matcher.wordings) {
        VEC_EACH (cue, wording->cues) {
            if (is_worth_seeking(wording->row, wording->keys.items[cue - wording->cues.items]))
                VEC_PUSH(&reader->scratch, cues, (struct cue){*cue, CUE_OF_MESSAGE});
        }
    }
    FOR_EACH_ROW (row, log_failures)
        VEC_PUSH(&reader->scratch, cues, (struct cue){row->cue, CUE_OF_FAILURE});
    prefilter_init(&reader->scratch, cues, &reader->prefilter);
}

static void read_at_cues(struct reader *reader, size_t to)
{
    const struct log_file *log = &reader->log;
    while (reader->next < to) {
        if (!reader->prefilter.moves)
            make_prefilter(reader);
        if (reader->matcher.log->failure)
            reader->prefilter.wanted = CUE_OF_MESSAGE;
        size_t cue = prefilter_next(&reader->prefilter, log, reader->next, to);
        // A message that starts a little later also ends within the passage.
        size_t end = cue == to ? to : log_line_end(log, cue + CONTEXT);
        reader->next = end < to ? end : to;
        if (cue != to)
            read_around(reader, log_line_start(log, cue), reader->next);
    }
}

// Returns how much of the text is no longer needed.
static size_t read_what_is_there(struct reader *reader)
{
    const struct log_file *log = &reader->log;
    size_t settled = start_before(log, log->size, TAIL);
    if (log->dropped + reader->next < HEAD)
        read_closely(reader, log->has_ended ? log->size : settled);
    read_at_cues(reader, settled);
    if (log->has_ended)
        read_closely(reader, log->size);
    size_t done = start_before(log, reader->next, CONTEXT);
    done = reader->next - done > PASSAGE ? log_line_end(log, done) : done;
    reader->next -= done;
    return done;
}

const char *read_log(struct arena *arena, FILE *stream, struct log_facts *log)
{
    *log = (struct log_facts){0};
    struct reader reader = {0};
    log_open(&reader.scratch, stream, &reader.log);
    const char *error = NULL;
    matcher_init(arena, log, &reader.matcher);
    for (size_t done = 0; !error && !reader.log.has_ended;) {
        error = log_advance(&reader.scratch, &reader.log, done);
        done = error ? 0 : read_what_is_there(&reader);
    }
    error = error ? text_format(arena, "%s", error) : NULL;
    matcher_release(&reader.matcher);
    arena_deinit(&reader.scratch);
    return error;
}

#include "log/log_file.h"

#include <string.h>

enum {
    LONGEST_LINE = 1 << 20,
    OVERLAP = 4096, // longer than any message
    // Lines around the ones still to be read, a block as UTF-8, and room for reading whole words.
    CAPACITY = 3 * (LONGEST_LINE + TEXT_BLOCK_ROOM + OVERLAP) + 2 * TEXT_BLOCK_ROOM,
    BINARY_PROBE = 8000,
    MOST_LEADING_GIGABYTES = 4,
};

static bool ends_line(char byte)
{
    return byte == '\n' || byte == '\r';
}

size_t log_line_start(const struct log_file *log, size_t at)
{
    while (at && !ends_line(log->text[at - 1]))
        at--;
    return at;
}

size_t log_line_start_after(const struct log_file *log, size_t from, size_t at)
{
    for (const char *sign = "\n\r"; *sign; sign++) {
        const char *end = memrchr(log->text + from, *sign, at - from);
        from = end ? (size_t)(end - log->text) + 1 : from;
    }
    return from;
}

size_t log_line_end(const struct log_file *log, size_t at)
{
    // The text ends in a NUL, and may hold others.
    while (at < log->size && !ends_line(log->text[at]))
        at += strcspn(log->text + at + 1, "\r\n") + 1;
    return at < log->size ? at + 1 : log->size;
}

void log_open(struct arena *arena, FILE *file, struct log_file *log)
{
    *log = (struct log_file){text_stream_open(arena, file), .text = arena_alloc(arena, CAPACITY)};
    log->stream.may_be_mixed = true;
}

// A log that was rotated while its program held it open starts with a hole.
static const char *read_first_block(struct arena *arena, struct log_file *log)
{
    for (uint64_t skipped = 0; skipped >> 30 < MOST_LEADING_GIGABYTES;) {
        size_t size = text_stream_read(&log->stream, log->text);
        size_t zeros =
            size && !*log->text && !memcmp(log->text, log->text + 1, size - 1) ? size : 0;
        while (zeros < size && !log->text[zeros])
            zeros++;
        log->size = size - zeros;
        memmove(log->text, log->text + zeros, log->size);
        if (log->size || log->stream.has_ended)
            return NULL;
        skipped += zeros;
    }
    return text_format(arena, "starts with more than %d GB of zeros", MOST_LEADING_GIGABYTES);
}

// Zeros alone do not show a binary file: a crash leaves them in a log too.
static bool is_text(const char *text, size_t size)
{
    enum { UTF_16_PROBE = 16 };
    size_t zeros = 0;
    size_t controls = 0;
    size_t wide_letters = 0;
    for (size_t i = 0; i < size; i++) {
        uint8_t byte = (uint8_t)text[i];
        zeros += !byte;
        controls += byte && byte < ' ' && !strchr("\a\b\t\n\v\f\r\x1b", byte);
        wide_letters += i < UTF_16_PROBE && i % 2 && !byte && text[i - 1];
    }
    return !zeros || (wide_letters < 3 && controls * 100 < size - zeros);
}

// The break comes at a space, so that no number or name is read in part.
static void break_line(struct log_file *log)
{
    char *end = log->text + log->size;
    char *space = memrchr(end - OVERLAP / 2, ' ', OVERLAP / 2);
    char *cut = space ? space : end;
    char *again = memchr(cut - OVERLAP, ' ', OVERLAP / 2);
    again = again ? again : cut - OVERLAP;
    log->open_line = (size_t)(end - again);
    memmove(cut + 1, again, log->open_line);
    *cut = '\n';
    log->size = (size_t)(cut - log->text) + 1 + log->open_line;
    log->text[log->size] = '\0';
}

const char *log_advance(struct arena *arena, struct log_file *log, size_t done)
{
    log->size -= done;
    log->dropped += done;
    if (done)
        memmove(log->text, log->text + done, log->size);
    size_t old = log->size;
    bool is_first = !log->dropped && !old;
    const char *error = is_first ? read_first_block(arena, log) : NULL;
    if (!is_first)
        log->size += text_stream_read(&log->stream, log->text + log->size);
    if (error || log->stream.error)
        return error ? error : text_format(arena, "%s", log->stream.error);
    log->has_ended = log->stream.has_ended;
    log->text[log->size] = '\0';
    if (is_first && !is_text(log->text, log->size < BINARY_PROBE ? log->size : BINARY_PROBE))
        return "is not text: it is a binary or compressed file, or UTF-16 without a byte-order "
               "mark";
    size_t last_start = log_line_start_after(log, old, log->size);
    log->open_line = (last_start > old ? 0 : log->open_line) + log->size - last_start;
    if (log->open_line > LONGEST_LINE && !log->has_ended)
        break_line(log);
    return NULL;
}

// A log of any length, as blocks of UTF-8 in bounded memory.
#pragma once

#include "formats/text_stream.h"

#include <stdint.h>

struct log_file {
    struct text_stream stream;
    char *text;
    size_t size;
    // How many bytes came before `text`.
    uint64_t dropped;
    // The length of the line that has not ended yet.
    size_t open_line;
    bool has_ended;
};

void log_open(struct arena *arena, FILE *file, struct log_file *log);
// A very long line is broken into several, which overlap.
// Forgets the first `done` bytes of the text, and adds a block to the rest. Returns NULL, or what
// is wrong with the log, to follow its name.
const char *log_advance(struct arena *arena, struct log_file *log, size_t done);

// A carriage return ends a line too, as progress bars use it.
size_t log_line_start(const struct log_file *log, size_t at);
// The same, where a line is known to start at `from`.
size_t log_line_start_after(const struct log_file *log, size_t from, size_t at);
// Past the end of the line, or the size of the text if it has none yet.
size_t log_line_end(const struct log_file *log, size_t at);

// A file as people save it, in UTF-8 or with a byte-order mark in any of Unicode's encodings, as
// blocks of UTF-8.
#pragma once

#include "base/text.h"

#include <stdio.h>

enum { TEXT_BLOCK_BYTES = 128 << 10, TEXT_BLOCK_ROOM = 2 * TEXT_BLOCK_BYTES };

struct text_stream {
    struct arena *arena;
    FILE *file;
    const struct encoding *encoding; // as its byte-order mark declares it; NULL without one
    char *raw;                       // what is read and not yet converted
    size_t raw_size;
    const char *error; // what is wrong with the file, to follow its name
    bool has_ended;
    bool may_be_mixed; // programs may have appended UTF-8 to its UTF-16, as to a log
    bool is_in_utf8;   // of such a file, the line that is being read
};

struct text_stream text_stream_open(struct arena *arena, FILE *file);
// `to` has TEXT_BLOCK_ROOM. Returns how many bytes it has stored.
size_t text_stream_read(struct text_stream *stream, char *to);

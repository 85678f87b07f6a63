// Finds the few lines of a long log that are worth a close reading, at about the speed of grep.
#pragma once

#include "log/log_file.h"

#include <stdint.h>

enum cue_kind { CUE_OF_MESSAGE = 1, CUE_OF_FAILURE = 2 };

struct cue {
    const char *text;
    enum cue_kind kind;
};

typedef VEC(struct cue) cue_list;

struct prefilter {
    // The kinds of cue that are still looked for.
    unsigned wanted;
    uint8_t letters[256]; // 0 for a byte that does not count
    // For each state and letter, this has the next state and the cues that end in it.
    uint32_t *moves;
    // The shapes of the lines that have had a cue.
    struct shape *shapes;
    // Up to this position in the log, cues come often.
    uint64_t dense_until;
};

// Only a cue's letters count, in either case, so spaces, line ends and colour codes cannot hide it.
void prefilter_init(struct arena *arena, cue_list cues, struct prefilter *prefilter);
// The position of the next cue's end in [from, to), which are the bounds of lines; else `to`.
size_t prefilter_next(struct prefilter *prefilter, const struct log_file *log, size_t from,
                      size_t to);

// An Aho-Corasick automaton over the letters of all the cues.
#include "log/prefilter.h"

#include <ctype.h>
#include <string.h>

// Colour codes and their escaped forms hold the other letters: "\u001b[31m", "\x1b[K".
static const char LETTERS[] = "acdefghijlnopqrstvwyz";

enum {
    ROW = 24,       // moves of a state. Its first is for the bytes that do not count
    KIND_BITS = 3,  // of a move, whose other bits are where its state's row starts
    LONGEST = 14,   // letters that are taken from each end of a cue
    RUN_UP = 256,   // bytes within which a cue's letters lie
    LANE = 8 << 10, // bytes
    LANES = 4,
    MOST_ALIKE = 64, // lines that differ only in their digits
    SHAPE_BITS = 14,
};

static const uint64_t EACH_BYTE = 0x0101010101010101;
static const uint64_t SCATTER = 0x9e3779b97f4a7c15;

struct shape {
    uint64_t hash;
    size_t count;
};

static size_t row_of(uint32_t move)
{
    return move & ~(uint32_t)KIND_BITS;
}

static void add_letters(struct prefilter *prefilter, const uint8_t *letters, size_t count,
                        enum cue_kind kind, uint32_t *rows_end)
{
    size_t row = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t *move = &prefilter->moves[row + letters[i]];
        if (!*move)
            *move = *rows_end += ROW;
        *move |= i + 1 == count ? kind : 0;
        row = row_of(*move);
    }
}

// Breadth first, each state takes the moves that it lacks from the longest of its suffixes.
static void complete_moves(struct arena *arena, uint32_t *moves, size_t states)
{
    struct pair {
        uint32_t state;
        uint32_t suffix;
    } *queue = arena_alloc(arena, states * sizeof(*queue));
    for (size_t next = 0, count = 1; next < count; next++) {
        size_t row = row_of(queue[next].state);
        moves[row] = (uint32_t)row;
        for (size_t letter = 1; letter < sizeof(LETTERS); letter++) {
            uint32_t shorter = row ? moves[row_of(queue[next].suffix) + letter] : 0;
            uint32_t *move = &moves[row + letter];
            if (*move)
                queue[count++] = (struct pair){*move, shorter};
            *move = *move ? *move | (shorter & KIND_BITS) : shorter;
        }
    }
}

void prefilter_init(struct arena *arena, cue_list cues, struct prefilter *prefilter)
{
    size_t most_states = 2 * LONGEST * cues.count + 1;
    *prefilter =
        (struct prefilter){CUE_OF_MESSAGE | CUE_OF_FAILURE,
                           .moves = arena_alloc(arena, most_states * ROW * sizeof(uint32_t)),
                           .shapes = arena_alloc(arena, sizeof(struct shape) << SHAPE_BITS)};
    for (uint8_t i = 0; LETTERS[i]; i++)
        prefilter->letters[(uint8_t)LETTERS[i]] = prefilter->letters[toupper(LETTERS[i])] = i + 1;
    uint32_t rows_end = 0;
    VEC_EACH (cue, cues) {
        uint8_t *letters = arena_alloc(arena, strlen(cue->text) + 1);
        size_t count = 0;
        for (const char *at = cue->text; *at; at++)
            count += (letters[count] = prefilter->letters[(uint8_t)*at]) != 0;
        // A logger's prefix may come into a broken line, and then spoils only one end.
        size_t taken = count < LONGEST ? count : LONGEST;
        add_letters(prefilter, letters, taken, cue->kind, &rows_end);
        add_letters(prefilter, letters + count - taken, taken, cue->kind, &rows_end);
    }
    complete_moves(arena, prefilter->moves, rows_end / ROW + 1);
}

static uint32_t step(const struct prefilter *prefilter, uint32_t state, char byte)
{
    return prefilter->moves[row_of(state) + prefilter->letters[(uint8_t)byte]];
}

// Each step waits for the one before it, so several stretches are gone through side by side. The
// text starts with the run-up of the first.
static bool has_cue(const struct prefilter *prefilter, const char *text)
{
    uint32_t states[LANES] = {0};
    uint32_t found = 0;
    for (size_t at = 0; at < RUN_UP + LANE; at++) {
#pragma GCC unroll 4
        for (size_t lane = 0; lane < LANES; lane++)
            found |= states[lane] = step(prefilter, states[lane], text[lane * LANE + at]);
    }
    return found & prefilter->wanted;
}

// The bytes from 0x30 to 0x3f count as one: the digits, and a few signs.
static uint64_t shape_of(const char *line, size_t length)
{
    uint64_t hash = length;
    for (size_t at = 0; at < length; at += sizeof(hash)) {
        uint64_t word = 0;
        memcpy(&word, line + at, sizeof(word));
        word &= length - at < sizeof(word) ? ((uint64_t)1 << 8 * (length - at)) - 1 : UINT64_MAX;
        uint64_t digits = word >> 4 & word >> 5 & ~word >> 6 & EACH_BYTE;
        hash = (hash ^ (word & ~(digits * 0x0f))) * SCATTER;
        hash ^= hash >> 32;
    }
    return hash;
}

static size_t count_shape(struct prefilter *prefilter, uint64_t hash)
{
    struct shape *shape = &prefilter->shapes[hash * SCATTER >> (64 - SHAPE_BITS)];
    *shape = (struct shape){hash, shape->hash == hash ? shape->count + 1 : 1};
    return shape->count;
}

// An error's number follows its cue, and has at most three digits.
static uint64_t number_at(const char *text, size_t length)
{
    uint64_t number = 0;
    for (size_t i = 0; i < 3 && i < length && isdigit((unsigned char)text[i]); i++)
        number = number << 8 | (uint8_t)text[i];
    return number;
}

// Returns where the repeats of the line with a cue at `cue` end; the line's start if it is new.
static size_t skip_repeats(struct prefilter *prefilter, const struct log_file *log, size_t start,
                           size_t cue, size_t to)
{
    const char *text = log->text;
    size_t length = log_line_end(log, cue) - start;
    size_t digits = cue - start;
    while (digits < length && !isdigit((unsigned char)text[start + digits]))
        digits++;
    uint64_t shape = shape_of(text + start, length);
    uint64_t number = number_at(text + start + digits, length - digits);
    bool has_new_number = count_shape(prefilter, shape + number + 1) == 1;
    if (count_shape(prefilter, shape) <= MOST_ALIKE || has_new_number)
        return start;
    // Repeats come in runs, and a line of the same shape also ends at the same place.
    do
        start += length;
    while (start + length <= to && shape_of(text + start, length) == shape &&
           number_at(text + start + digits, length - digits) == number);
    return start;
}

size_t prefilter_next(struct prefilter *prefilter, const struct log_file *log, size_t from,
                      size_t to)
{
    enum { WINDOW = LANES * LANE };
    size_t at = from;
    while (at < to) {
        size_t end = at + WINDOW < to ? at + WINDOW : to;
        if (at >= RUN_UP && end - at == WINDOW && log->dropped + at >= prefilter->dense_until &&
            !has_cue(prefilter, log->text + at - RUN_UP)) {
            at = end;
            continue;
        }
        uint32_t state = 0;
        for (size_t before = at > RUN_UP ? at - RUN_UP : 0; before < at; before++)
            state = step(prefilter, state, log->text[before]);
        while (at < end) {
            state = step(prefilter, state, log->text[at++]);
            if (!(state & prefilter->wanted))
                continue;
            prefilter->dense_until = log->dropped + at + LANE;
            size_t start = log_line_start_after(log, from, at - 1);
            from = skip_repeats(prefilter, log, start, at - 1, to);
            if (from == start)
                return at - 1;
            at = from;
            state = 0;
        }
    }
    return to;
}

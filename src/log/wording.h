// A row of data/log_wordings.tsv as a regular expression. docs/logs.md has the notation.
#pragma once

#include "base/regex.h"
#include "knowledge/table.h"

struct wording {
    const struct log_wordings_row *row;
    text_list cues; // the longest stretch of plain text in each of its forms
    text_list keys; // the same, squeezed
    VEC(const struct log_fields_row *) fields; // one for each group
    struct regex *regex;                       // NULL until it is first needed
    size_t clues;
};

struct wording wording_of(struct arena *arena, const struct log_wordings_row *row);
void wording_compile(struct arena *arena, struct wording *wording);

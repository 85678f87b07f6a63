// The manual's page on a finding's code, or on one of CUDA's errors.
#pragma once

#include "base/text.h"
#include "knowledge/table.h"

struct page {
    const struct cuda_errors_row *error; // NULL for a finding's code
    const char *code;                    // of an error, that of its likeliest cause
    const char *text;                    // Markdown: its section of docs/findings.md
};

// Takes a code, or an error's name or number. Returns false for any other word.
bool page_find(struct arena *arena, const char *word, struct page *page);
text_list page_codes(struct arena *arena);

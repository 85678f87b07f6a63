// The manual's page on a finding's code, or on one of CUDA's errors.
#pragma once

#include "base/text.h"
#include "knowledge/table.h"

struct page {
    // This is NULL on the page of a finding's code.
    const struct cuda_errors_row *error;
    // For an error of CUDA's, this is the code of its likeliest cause.
    const char *code;
    // Its section of docs/findings.md, in Markdown.
    const char *text;
};

// Takes a code, or an error's name or number. Returns false for any other word.
bool page_find(struct arena *arena, const char *word, struct page *page);
text_list page_codes(struct arena *arena);

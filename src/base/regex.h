// Regular expressions over bytes (PCRE2). `^` and `$` match at every line; NULL text has no match.
#pragma once

#include "base/text.h"

// The first group of the first match, or NULL.
const char *regex_first(struct arena *arena, const char *pattern, const char *text);
// The first group of every match.
text_list regex_all(struct arena *arena, const char *pattern, const char *text);
// The text with each match replaced.
const char *regex_replaced(struct arena *arena, const char *pattern, const char *text,
                           const char *instead);

// Whether two UTF-8 texts differ at most in case, in any alphabet.
bool regex_equal_any_case(const char *text, const char *other);

// For a pattern that is used many times. It must be released.
struct regex;

struct span {
    size_t start;
    size_t end;
};

struct regex *regex_compile(struct arena *arena, const char *pattern);
void regex_release(struct regex *regex);
// Looks from `start` on; what lies before is there for `^` and for looking behind.
bool regex_find(struct regex *regex, const char *text, size_t length, size_t start);
// Of the last match; 0 is the whole. A group that took no part is empty.
struct span regex_group(const struct regex *regex, size_t group);

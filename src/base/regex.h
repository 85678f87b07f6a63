// Regular expressions over bytes (PCRE2). `^` and `$` match at every line; NULL text has no match.
#pragma once

#include "base/text.h"

// The first group of the first match, or NULL.
const char *regex_first(struct arena *arena, const char *pattern, const char *text);
// The first group of every match.
text_list regex_all(struct arena *arena, const char *pattern, const char *text);

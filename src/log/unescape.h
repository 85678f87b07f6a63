// Takes a log out of the JSON, notebook or quoted string that it was saved in.
#pragma once

#include "base/text.h"

// The result is never longer than the text. It has no carriage return, NUL or terminal sequence.
char *unescape_log(struct arena *arena, const char *text, size_t length);

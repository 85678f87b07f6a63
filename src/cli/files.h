// The documents that a user names.
#pragma once

#include "base/text.h"

#include <jansson.h>
#include <stdio.h>

// These take "-" for stdin, and return NULL or one line that says what is wrong.
const char *read_text_file(struct arena *arena, const char *name, size_t limit, const char **text);
// The caller frees the document.
const char *read_json_file(struct arena *arena, const char *name, size_t limit, json_t **document);
const char *parse_json(struct arena *arena, const char *name, const char *text, json_t **document);
// "`name`", or "the input".
const char *input_title(struct arena *arena, const char *name);

// Variables as Jupyter's and conda's files give them.
#pragma once

#include "model/environment.h"
#include "world/tree.h"

#include <jansson.h>

// Replaces $NAME and ${NAME}. As a shell would, an unset one becomes nothing and ${NAME:+WORD} and
// ${NAME:-WORD} are understood; otherwise it stays, as with Python's string.Template.
// What would be longer than a variable can be becomes "".
const char *variables_expand(struct arena *arena, struct environment environment, const char *text,
                             bool as_shell);
// As variables_expand(), for the file at `path`; a value that is too long is its read error.
const char *variables_expand_in(struct tree *tree, const char *path, struct environment environment,
                                const char *text, bool as_shell);
// Whether the file at `path` may set `count` variables. If not, that is a read error.
bool variables_are_few(struct tree *tree, const char *path, size_t count);
// Sets each string of a JSON object from the file at `path`, expanded from `template_values` if
// that is not NULL.
void variables_apply(struct tree *tree, const char *path, json_t *object,
                     const struct environment *template_values, struct environment *environment);

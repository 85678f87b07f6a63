// Variables as Jupyter's and conda's files give them.
#pragma once

#include "world/environment.h"

#include <jansson.h>

// Replaces $NAME and ${NAME}. As a shell would, an unset one becomes nothing and ${NAME:+WORD} and
// ${NAME:-WORD} are understood; otherwise it stays, as with Python's string.Template.
const char *variables_expand(struct arena *arena, struct environment environment, const char *text,
                             bool as_shell);
// Sets each string of a JSON object, expanded from `template_values` if that is not NULL.
void variables_apply(struct arena *arena, json_t *object, const struct environment *template_values,
                     struct environment *environment);

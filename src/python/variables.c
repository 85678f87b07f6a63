#include "python/variables.h"

#include "base/regex.h"

#include <string.h>

enum {
    MAX_VALUE_BYTES = 128 << 10, // Linux passes no longer variable to a program
    MAX_VARIABLES = 1000,
};

static const char *value_of(struct arena *arena, struct environment environment,
                            const char *reference, bool as_shell)
{
    const char *value = environment_get(environment, regex_first(arena, "(\\w+)", reference));
    const char *modifier = regex_first(arena, "\\A\\$\\{\\w+:([-+].*)\\}\\z", reference);
    if (!as_shell)
        return value && !modifier ? value : reference;
    if (modifier && (*modifier == '+') == text_is_set(value))
        return variables_expand(arena, environment, modifier + 1, true);
    return value ? value : "";
}

static const char *expand(struct arena *arena, struct environment environment, const char *text,
                          bool as_shell)
{
    text_list pieces = regex_all(
        arena, "(?s)(\\$\\w+|\\$\\{\\w+(?::[-+](?:[^{}]|\\{\\w+\\})*+)?\\}|[^$]+|\\$)", text);
    size_t size = 0;
    VEC_EACH (piece, pieces) {
        if ((*piece)[0] == '$' && (*piece)[1])
            *piece = value_of(arena, environment, *piece, as_shell);
        size += strlen(*piece);
    }
    return size > MAX_VALUE_BYTES ? NULL : text_join(arena, pieces, "");
}

const char *variables_expand(struct arena *arena, struct environment environment, const char *text,
                             bool as_shell)
{
    const char *value = expand(arena, environment, text, as_shell);
    return value ? value : "";
}

const char *variables_expand_in(struct tree *tree, const char *path, struct environment environment,
                                const char *text, bool as_shell)
{
    const char *value = expand(tree->arena, environment, text, as_shell);
    if (!value)
        tree_note_limit(tree, path, MAX_VALUE_BYTES >> 10, "KB in a variable");
    return value ? value : "";
}

bool variables_are_few(struct tree *tree, const char *path, size_t count)
{
    if (count > MAX_VARIABLES)
        tree_note_limit(tree, path, MAX_VARIABLES, "variables");
    return count <= MAX_VARIABLES;
}

void variables_apply(struct tree *tree, const char *path, json_t *object,
                     const struct environment *template_values, struct environment *environment)
{
    if (!variables_are_few(tree, path, json_object_size(object)))
        return;
    for (void *item = json_object_iter(object); item; item = json_object_iter_next(object, item)) {
        const char *value = json_string_value(json_object_iter_value(item));
        if (value)
            *environment = environment_with(
                tree->arena, *environment, json_object_iter_key(item),
                template_values ? variables_expand_in(tree, path, *template_values, value, false)
                                : value);
    }
}

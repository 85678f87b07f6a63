#include "base/template.h"

#include <string.h>

// Reads up to one of `ends`. Returns NULL if a value is unknown.
static const char *fill_run(struct arena *arena, struct template_values values, const char **text,
                            const char *ends)
{
    text_list pieces = {0};
    bool is_known = true;
    for (const char *at = *text; *at && !strchr(ends, *at); at = *text) {
        size_t length = *at == '{'    ? strcspn(at, "}") + 1
                        : *at == '\\' ? 2
                                      : strcspn(at + 1, "[]|{\\") + 1;
        const char *piece = *at == '{'
                                ? values.find(values.source, text_copy(arena, at + 1, length - 2))
                                : text_copy(arena, at + (*at == '\\'), length - (*at == '\\'));
        is_known &= piece != NULL;
        VEC_PUSH(arena, pieces, piece);
        *text += length;
    }
    return is_known ? text_join(arena, pieces, "") : NULL;
}

const char *template_fill(struct arena *arena, struct template_values values, const char *text)
{
    text_list pieces = {0};
    while (*text) {
        const char *piece = NULL;
        if (*text != '[') {
            piece = fill_run(arena, values, &text, "[");
        } else {
            while (*text && *text++ != ']') {
                const char *choice = fill_run(arena, values, &text, "|]");
                piece = piece ? piece : choice;
            }
            piece = piece ? piece : "";
        }
        if (!piece)
            return NULL;
        VEC_PUSH(arena, pieces, piece);
    }
    return text_join(arena, pieces, "");
}

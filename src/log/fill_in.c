// `{fact}` is a fact's value. `[this|that]` is `this` if all its facts are known, else `that`,
// which may be left out.
#include "log/log_facts.h"

#include <string.h>

static const char *fact_for(const struct log_facts *log, const struct clue *clue, const char *name)
{
    // These belong to one message, and would mislead in another.
    static const char *const own[] = {
        "what",          "have",           "want",          "error",       "user",
        "user_file",     "file",           "symbol",        "component",   "library_cudas",
        "library_wheel", "speaker",        "torch-speaks",  "cudnn_major", "nvjitlink",
        "provider",      "symbol_version", "first_toolkit", "last_toolkit"};
    const char *value = clue ? clue_fact(clue, name) : NULL;
    VEC_EACH (other, log->clues) {
        bool is_alike = clue && text_equal((*other)->sign, clue->sign) &&
                        !clue_fact(*other, "library") && !clue_fact(*other, "symbol") &&
                        !clue_fact(*other, "arch");
        value = !value && is_alike ? clue_fact(*other, name) : value;
    }
    bool is_own = text_list_has((text_list){(const char **)own, COUNT_OF(own), 0}, name);
    return value || is_own ? value : log_fact(log, name);
}

// Reads up to one of `ends`. Returns NULL if a fact is unknown.
static const char *fill_run(struct arena *arena, const struct log_facts *log,
                            const struct clue *clue, const char **text, const char *ends)
{
    text_list pieces = {0};
    bool is_known = true;
    for (const char *at = *text; *at && !strchr(ends, *at); at = *text) {
        size_t length = *at == '{'    ? strcspn(at, "}") + 1
                        : *at == '\\' ? 2
                                      : strcspn(at + 1, "[]|{\\") + 1;
        const char *piece = *at == '{'
                                ? fact_for(log, clue, text_copy(arena, at + 1, length - 2))
                                : text_copy(arena, at + (*at == '\\'), length - (*at == '\\'));
        is_known &= piece != NULL;
        VEC_PUSH(arena, pieces, piece);
        *text += length;
    }
    return is_known ? text_join(arena, pieces, "") : NULL;
}

const char *fill_in(struct arena *arena, const struct log_facts *log, const struct clue *clue,
                    const char *text)
{
    text_list pieces = {0};
    while (*text) {
        const char *piece = NULL;
        if (*text != '[') {
            piece = fill_run(arena, log, clue, &text, "[");
        } else {
            while (*text && *text++ != ']') {
                const char *choice = fill_run(arena, log, clue, &text, "|]");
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

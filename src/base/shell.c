#include "base/shell.h"

#include "base/path.h"

#include <stdio.h>
#include <string.h>
#include <wchar.h>

enum shell shell_named(const char *path)
{
    const char *name = path ? path_name(path) : "";
    return text_equal(name, "fish")      ? SHELL_FISH
           : text_ends_with(name, "csh") ? SHELL_CSH
                                         : SHELL_SH;
}

static bool is_printable(const char *text)
{
    for (size_t bytes = 0; *text; text += bytes) {
        wchar_t character = 0;
        bytes = mbrtowc(&character, text, strnlen(text, 4), &(mbstate_t){0});
        if (bytes > 4 || wcwidth(character) <= 0)
            return false;
    }
    return true;
}

// `format` spells each byte that is not plain ASCII, or is one of `special`.
static const char *escape(struct arena *arena, const char *text, const char *special,
                          const char *format)
{
    enum { LONGEST_SPELLING = 8 };
    char *escaped = arena_alloc(arena, LONGEST_SPELLING * strlen(text) + 1);
    for (char *end = escaped; *text; text++) {
        unsigned char byte = *text;
        bool is_plain = byte >= ' ' && byte <= '~' && !strchr(special, byte);
        end += snprintf(end, LONGEST_SPELLING, is_plain ? "%c" : format, byte);
    }
    return escaped;
}

static const char *replace(struct arena *arena, const char *text, const char *byte, const char *by)
{
    return text_join(arena, text_split(arena, text, byte), by);
}

static const char *word(struct arena *arena, enum shell shell, const char *text)
{
    const char *quoted = text_shell_word(arena, text);
    if (quoted == text)
        return text;
    if (shell == SHELL_FISH)
        return text_format(arena, "'%s'",
                           is_printable(text)
                               ? replace(arena, replace(arena, text, "\\", "\\\\"), "'", "\\'")
                               : escape(arena, text, "\\'", "'\\X%02x'"));
    if (shell == SHELL_CSH)
        return is_printable(text) ? replace(arena, quoted, "!", "\\!") : NULL;
    if (is_printable(text))
        return quoted;
    // A substitution loses the newlines at its end.
    return text_ends_with(text, "\n")
               ? NULL
               : text_format(arena, "\"$(printf '%s')\"", escape(arena, text, "\\'%-", "\\%03o"));
}

const char *shell_command(struct arena *arena, enum shell shell, text_list words)
{
    text_list spelled = {0};
    VEC_EACH (text, words) {
        const char *one = word(arena, shell, *text);
        if (!one)
            return NULL;
        VEC_PUSH(arena, spelled, one);
    }
    return text_join(arena, spelled, " ");
}

const char *shell_assignment(struct arena *arena, enum shell shell, const char *name,
                             const char *value)
{
    static const struct {
        const char *set, *between, *unset;
    } forms[] = {[SHELL_SH] = {"export", "=", "unset"},
                 [SHELL_FISH] = {"set -gx", " ", "set -e"},
                 [SHELL_CSH] = {"setenv", " ", "unsetenv"}};
    if (!value)
        return text_format(arena, "%s %s", forms[shell].unset, name);
    const char *spelled = word(arena, shell, value);
    return spelled ? text_format(arena, "%s %s%s%s", forms[shell].set, name, forms[shell].between,
                                 spelled)
                   : NULL;
}

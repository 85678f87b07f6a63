#include "base/shell.h"

#include "base/glyph.h"

#include "base/path.h"
#include "base/regex.h"
#include "base/windows_path.h"

#include <stdio.h>
#include <string.h>

enum shell shell_named(const char *path)
{
    static const struct {
        const char *pattern;
        enum shell shell;
    } names[] = {{"fish", SHELL_FISH},
                 {"*csh", SHELL_CSH},
                 {"dockerfile", SHELL_DOCKERFILE},
                 {"cmd", SHELL_CMD},
                 {"*cmd.exe", SHELL_CMD},
                 {"*powershell*", SHELL_POWERSHELL},
                 {"*pwsh.exe", SHELL_POWERSHELL}};
    for (size_t i = 0; path && i < COUNT_OF(names); i++) {
        if (text_matches_glob(path_name(path), names[i].pattern))
            return names[i].shell;
    }
    return SHELL_SH;
}

bool shell_is_of_windows(enum shell shell)
{
    return shell == SHELL_CMD || shell == SHELL_POWERSHELL;
}

static bool is_printable(const char *text)
{
    for (struct glyph glyph; *text; text += glyph.bytes) {
        glyph = glyph_at(text);
        if (glyph.columns <= 0)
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

// Even between quotes cmd expands % and may expand !, and a typed line has no escape for them.
static bool cmd_can_quote(const char *text)
{
    return is_printable(text) && !strpbrk(text, "\"%!");
}

// PowerShell takes the four typographic single quotes for plain ones.
static const char *powershell_string(struct arena *arena, const char *text)
{
    text_list pieces = regex_all(arena, "(?s)('|\\xe2\\x80[\\x98-\\x9b]|.)", text);
    VEC_EACH (piece, pieces)
        *piece =
            **piece == '\'' || (*piece)[1] ? text_format(arena, "%s%s", *piece, *piece) : *piece;
    return is_printable(text) ? text_format(arena, "'%s'", text_join(arena, pieces, "")) : NULL;
}

static const char *windows_word(struct arena *arena, enum shell shell, const char *text)
{
    text = windows_paths_spelled(arena, text);
    if (regex_first(arena, "\\A([-\\w+=.:\\\\]+)\\z", text))
        return text;
    if (shell == SHELL_POWERSHELL)
        return powershell_string(arena, text);
    // A program would read a final backslash as an escape for the quote.
    return cmd_can_quote(text)
               ? text_format(arena, "\"%s%s\"", text, text_ends_with(text, "\\") ? "\\" : "")
               : NULL;
}

static const char *word(struct arena *arena, enum shell shell, const char *text)
{
    if (shell_is_of_windows(shell))
        return windows_word(arena, shell, text);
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
    // Without the operator, PowerShell takes a quoted program for a string.
    bool needs_call = shell == SHELL_POWERSHELL && spelled.count && spelled.items[0][0] == '\'';
    return text_format(arena, "%s%s",
                       needs_call                  ? "& "
                       : shell == SHELL_DOCKERFILE ? "RUN "
                                                   : "",
                       text_join(arena, spelled, " "));
}

static const char *windows_assignment(struct arena *arena, enum shell shell, const char *name,
                                      const char *value, bool keeps_old)
{
    if (shell == SHELL_CMD)
        return cmd_can_quote(value)
                   ? text_format(arena, "set \"%s=%s%s\"", name, value,
                                 keeps_old ? text_format(arena, "%%%s%%", name) : "")
                   : NULL;
    const char *quoted = *value ? powershell_string(arena, value) : "$null";
    return quoted ? text_format(arena, "$env:%s = %s%s%s", name, quoted,
                                keeps_old ? " + $env:" : "", keeps_old ? name : "")
                  : NULL;
}

const char *shell_prepending(struct arena *arena, enum shell shell, const char *name,
                             const char *start)
{
    return windows_assignment(arena, shell, name, start, true);
}

// cmd replaces text anywhere in the value, and only a drive's letter marks where an entry starts.
const char *shell_removing(struct arena *arena, enum shell shell, const char *name,
                           const char *entry)
{
    if (shell == SHELL_CMD)
        return cmd_can_quote(entry) && windows_path_has_drive(entry) && !strchr(entry, '=')
                   ? text_format(arena, "set \"%s=%%%s:%s;=%%\"", name, name, entry)
                   : NULL;
    const char *quoted = powershell_string(arena, entry);
    return quoted ? text_format(arena, "$env:%s = (($env:%s -split ';') -ne %s) -join ';'", name,
                                name, quoted)
                  : NULL;
}

// A Dockerfile cannot unset a variable. For a search path, an empty one is as good.
static const char *dockerfile_assignment(struct arena *arena, const char *name, const char *value)
{
    if (!value && !text_starts_with(name, "LD_") && !text_ends_with(name, "PATH"))
        return NULL;
    text_list pieces = regex_all(arena, "(?s)([\\\\\"$]|[^\\\\\"$]+)", value);
    VEC_EACH (piece, pieces)
        *piece = strchr("\\\"$", **piece) ? text_format(arena, "\\%s", *piece) : *piece;
    return !value || is_printable(value)
               ? text_format(arena, "ENV %s=\"%s\"", name, text_join(arena, pieces, ""))
               : NULL;
}

const char *shell_assignment(struct arena *arena, enum shell shell, const char *name,
                             const char *value)
{
    static const struct {
        const char *set, *between, *unset;
    } forms[] = {[SHELL_SH] = {"export", "=", "unset"},
                 [SHELL_FISH] = {"set -gx", " ", "set -e"},
                 [SHELL_CSH] = {"setenv", " ", "unsetenv"}};
    if (shell_is_of_windows(shell))
        return windows_assignment(arena, shell, name, value ? value : "", false);
    if (shell == SHELL_DOCKERFILE)
        return dockerfile_assignment(arena, name, value);
    if (!value)
        return text_format(arena, "%s %s", forms[shell].unset, name);
    const char *spelled = word(arena, shell, value);
    return spelled ? text_format(arena, "%s %s%s%s", forms[shell].set, name, forms[shell].between,
                                 spelled)
                   : NULL;
}

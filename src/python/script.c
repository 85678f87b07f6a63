#include "python/script.h"

#include "base/regex.h"
#include "knowledge/table.h"

#include <stdint.h>
#include <string.h>

static bool is_gpu_package(const char *module)
{
    FOR_EACH_ROW (row, gpu_modules) {
        if (text_equal(row->module, module))
            return true;
    }
    return false;
}

static const char *skip_string(const char *at)
{
    const char quotes[] = {*at, *at, *at, '\0'};
    size_t length = text_starts_with(at, quotes) ? 3 : 1;
    for (at += length; *at && strncmp(at, quotes, length) != 0; at++) {
        if (*at == '\n' && length == 1)
            return at;
        at += *at == '\\' && at[1];
    }
    return *at ? at + length : at;
}

// The script with one logical line on each line, and without its comments and strings.
static const char *bare_code(struct arena *arena, const char *text)
{
    char *code = arena_alloc(arena, strlen(text) + 1);
    char *end = code;
    int depth = 0;
    while (*text) {
        if (*text == '#') {
            text += strcspn(text, "\n");
        } else if (*text == '"' || *text == '\'') {
            text = skip_string(text);
        } else if (*text == '\\' && text[1] == '\n') {
            text += 2;
        } else {
            depth += (strchr("([{", *text) != NULL) - (depth && strchr(")]}", *text));
            *end++ = (char)(*text == '\n' && depth ? ' ' : *text);
            text++;
        }
    }
    return code;
}

static void add_modules(struct arena *arena, const char *line, text_list *modules)
{
    text_list statements = text_words(arena, line, ";:");
    VEC_EACH (statement, statements) {
        const char *names = regex_first(
            arena, "\\A\\s*(?|import\\s+(.*)|from\\s+(\\w+)[\\w.]*\\s+import\\b)", *statement);
        text_list tops = regex_all(arena, "(?:\\A|,)\\s*(\\w+)", names);
        VEC_EACH (top, tops) {
            if (is_gpu_package(*top))
                text_list_add_once(arena, modules, *top);
        }
    }
}

struct script_imports script_read_imports(struct arena *arena, const char *text)
{
    struct script_imports imports = {0};
    struct regex *guard = regex_compile(
        arena, "\\A\\s*(?:try\\b|except\\b|with\\b.*\\bsuppress\\b|if\\b.*\\bTYPE_CHECKING\\b)");
    text_list lines = text_words(arena, text ? bare_code(arena, text) : NULL, "\n");
    size_t guard_indent = SIZE_MAX;
    bool may_find_more = false;
    VEC_EACH (line, lines) {
        size_t indent = strspn(*line, " \t\f");
        if (!(*line)[indent] || (guard_indent != SIZE_MAX && indent > guard_indent))
            continue;
        guard_indent = regex_find(guard, *line, strlen(*line), 0) ? indent : SIZE_MAX;
        may_find_more |= text_contains(*line, "sys.path") || text_contains(*line, "addsitedir");
        if (guard_indent == SIZE_MAX && text_contains(*line, "import"))
            add_modules(arena, *line,
                        indent || may_find_more || strchr(*line, ':') ? &imports.possible
                                                                      : &imports.certain);
    }
    regex_release(guard);
    return imports;
}

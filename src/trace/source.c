#include "trace/source.h"

#include <string.h>

enum { LONGEST_STRING = 200, MAX_NESTED_STRINGS = 16, TAB_COLUMNS = 8 };

struct scanner {
    struct arena *arena;
    const char *at;
    // The statement so far runs from `code` to `end`, in a buffer for the whole file.
    char *code;
    char *end;
    unsigned indent;
    unsigned brackets;
    statement_list statements;
};

// Any byte beyond ASCII may be a part of a name.
static bool is_in_name(char letter)
{
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') || letter == '_' || (unsigned char)letter > 127;
}

const char *code_after(const char *code, const char *keyword)
{
    size_t length = strlen(keyword);
    if (strncmp(code, keyword, length) != 0 || is_in_name(code[length]))
        return NULL;
    return code + length + strspn(code + length, " ");
}

size_t code_name_length(const char *code)
{
    size_t length = 0;
    while (is_in_name(code[length]) || code[length] == '.')
        length++;
    return length;
}

const char *code_string(struct arena *arena, const char *code)
{
    code += strspn(code, " ");
    return *code == '"' ? text_copy(arena, code + 1, strcspn(code + 1, "\"")) : NULL;
}

static bool opens_block(const char *code)
{
    static const char *const keywords[] = {"if",   "else",  "elif",  "def",    "for",
                                           "try",  "class", "with",  "except", "while",
                                           "case", "match", "async", "finally"};
    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        if (*code == *keywords[i] && code_after(code, keywords[i]))
            return true;
    }
    return false;
}

// `prefix` ends at the opening quote.
static bool has_fields(const char *start, const char *prefix)
{
    size_t length = 0;
    while (prefix - length > start && is_in_name(prefix[-1 - (ptrdiff_t)length]))
        length++;
    return length && length <= 2 && strspn(prefix - length, "rRfFtT") >= length &&
           strspn(prefix - length, "rR") < length;
}

// Returns the end of the string at `at`. From Python 3.12 on, a field may hold strings of its own.
static const char *skip_string(const char *at, bool is_template, int nesting)
{
    const char quotes[] = {*at, *at, *at, '\0'};
    const char stops[] = {*at, '\\', '\n', is_template ? '{' : '\0', '}', '"', '\'', '\0'};
    size_t length = text_starts_with(at, quotes) ? 3 : 1;
    const char *start = at += length;
    for (unsigned fields = 0; *(at += strcspn(at, stops));) {
        if (!fields && strncmp(at, quotes, length) == 0)
            return at + length;
        if (!fields && *at == '\n' && length == 1)
            return at;
        // A quote may also be the filler of a format, as in {x:'>8}.
        if (fields && strchr("\"'", *at) && nesting < MAX_NESTED_STRINGS &&
            !(at[-1] == ':' && at[1] && strchr("<>^", at[1]) && at[2] != *at)) {
            at = skip_string(at, has_fields(start, at), nesting + 1);
        } else if (*at == '\\' ? at[1] && at[1] != '{' : !fields && at[0] == '{' && at[1] == '{') {
            at += 2;
        } else {
            fields += *at == '{';
            fields -= *at == '}' && fields;
            at++;
        }
    }
    return at;
}

static void copy_string(struct scanner *scanner)
{
    const char *at = scanner->at;
    *scanner->end = '\0';
    bool is_template = has_fields(scanner->code, scanner->end);
    const char *end = scanner->at = skip_string(at, is_template, 0);
    for (int i = 0;
         i < 2 && scanner->end > scanner->code && strchr("rRbBuUfF", scanner->end[-1]) &&
         (is_template || scanner->end - scanner->code < 2 || !is_in_name(scanner->end[-2]));
         i++)
        scanner->end--;
    *scanner->end++ = '"';
    char *first = scanner->end;
    bool is_plain = end - at <= LONGEST_STRING;
    for (int fields = 0; is_plain && ++at < end - 1;) {
        if (is_template && *at == '{' && !fields++)
            *scanner->end++ = '*';
        else if (fields)
            fields -= *at == '}';
        else if ((is_plain = is_in_name(*at) || strchr("./*-", *at)))
            *scanner->end++ = *at;
    }
    scanner->end = is_plain ? scanner->end : first;
    *scanner->end++ = '"';
}

static void end_statement(struct scanner *scanner, bool is_header)
{
    while (scanner->end > scanner->code && scanner->end[-1] == ' ')
        scanner->end--;
    if (scanner->end == scanner->code)
        return;
    *scanner->end++ = '\0';
    VEC_PUSH(scanner->arena, scanner->statements,
             (struct statement){scanner->code, scanner->indent, .is_header = is_header});
    scanner->code = scanner->end;
    // What follows on the same line is its body.
    scanner->indent += is_header;
}

static void start_line(struct scanner *scanner)
{
    for (scanner->indent = 0; *scanner->at && strchr(" \t\f", *scanner->at); scanner->at++)
        scanner->indent = *scanner->at == '\f'  ? 0
                          : *scanner->at == ' ' ? scanner->indent + 1
                                                : (scanner->indent / TAB_COLUMNS + 1) * TAB_COLUMNS;
}

static void add_space(struct scanner *scanner)
{
    if (scanner->end > scanner->code && scanner->end[-1] != ' ')
        *scanner->end++ = ' ';
}

static void take_sign(struct scanner *scanner)
{
    char sign = *scanner->at++;
    *scanner->end = '\0';
    if (sign == '#') {
        scanner->at += strcspn(scanner->at, "\n");
    } else if (sign == '\n' && !scanner->brackets) {
        end_statement(scanner, false);
        start_line(scanner);
    } else if (strchr(" \t\f\n\\", sign)) {
        scanner->at += sign == '\\' && *scanner->at == '\n';
        add_space(scanner);
    } else if (!scanner->brackets && (sign == ';' || (sign == ':' && *scanner->at != '=' &&
                                                      opens_block(scanner->code)))) {
        end_statement(scanner, sign == ':');
    } else {
        scanner->brackets += strchr("([{", sign) != NULL;
        scanner->brackets -= strchr(")]}", sign) && scanner->brackets;
        *scanner->end++ = sign;
    }
}

static void find_ends(statement_list statements)
{
    for (size_t i = statements.count; i--;) {
        struct statement *statement = &statements.items[i];
        statement->end = (unsigned)i + 1;
        while (statement->is_header && statement->end < statements.count &&
               statements.items[statement->end].indent > statement->indent)
            statement->end = statements.items[statement->end].end;
    }
}

statement_list source_read(struct arena *arena, const char *text)
{
    if (!text)
        return (statement_list){0};
    // A quote that is never closed becomes two. Only as much as was written is kept.
    struct arena scratch = {0};
    char *buffer = arena_alloc(&scratch, 2 * strlen(text) + 2);
    struct scanner scanner = {&scratch, text, buffer, .end = buffer};
    start_line(&scanner);
    while (*scanner.at) {
        if (is_in_name(*scanner.at) || *scanner.at == '.')
            *scanner.end++ = *scanner.at++;
        else if (*scanner.at == '"' || *scanner.at == '\'')
            copy_string(&scanner);
        else
            take_sign(&scanner);
    }
    end_statement(&scanner, false);
    find_ends(scanner.statements);

    size_t count = scanner.statements.count;
    statement_list kept = {arena_alloc(arena, count * sizeof(struct statement)), count, count};
    size_t size = (size_t)(scanner.end - buffer);
    char *code = memcpy(arena_alloc(arena, size + 1), buffer, size);
    for (size_t i = 0; i < count; i++) {
        kept.items[i] = scanner.statements.items[i];
        kept.items[i].code = code + (kept.items[i].code - buffer);
    }
    arena_deinit(&scratch);
    return kept;
}

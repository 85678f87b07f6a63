#include "base/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <string.h>

struct regex {
    pcre2_code *code;
    pcre2_match_data *match;
};

static struct regex prepare(const char *pattern)
{
    int error = 0;
    PCRE2_SIZE error_offset = 0;
    // Patterns are the program's own, so only a lack of memory can stop one from compiling.
    pcre2_code *code = allocated_or_exit(pcre2_compile(
        (PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, PCRE2_MULTILINE, &error, &error_offset, NULL));
    return (struct regex){code,
                          allocated_or_exit(pcre2_match_data_create_from_pattern(code, NULL))};
}

struct regex *regex_compile(struct arena *arena, const char *pattern)
{
    struct regex *regex = ARENA_NEW(arena, struct regex);
    *regex = prepare(pattern);
    pcre2_jit_compile(regex->code, PCRE2_JIT_COMPLETE);
    return regex;
}

void regex_release(struct regex *regex)
{
    if (!regex)
        return;
    pcre2_match_data_free(regex->match);
    pcre2_code_free(regex->code);
}

bool regex_find(struct regex *regex, const char *text, size_t length, size_t start)
{
    return start <= length &&
           pcre2_match(regex->code, (PCRE2_SPTR)text, length, start, 0, regex->match, NULL) > 0;
}

struct span regex_group(const struct regex *regex, size_t group)
{
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(regex->match) + 2 * group;
    return ends[0] == PCRE2_UNSET ? (struct span){0} : (struct span){ends[0], ends[1]};
}

static text_list capture(struct arena *arena, const char *pattern, const char *text, size_t limit)
{
    text_list groups = {0};
    if (!text)
        return groups;
    struct regex regex = prepare(pattern);
    const PCRE2_SIZE *span = pcre2_get_ovector_pointer(regex.match);
    size_t length = strlen(text);
    for (size_t start = 0; groups.count < limit && pcre2_match(regex.code, (PCRE2_SPTR)text, length,
                                                               start, 0, regex.match, NULL) > 1;
         start = span[1] + (span[1] == span[0])) {
        struct span group = regex_group(&regex, 1);
        VEC_PUSH(arena, groups, text_copy(arena, text + group.start, group.end - group.start));
    }
    regex_release(&regex);
    return groups;
}

const char *regex_first(struct arena *arena, const char *pattern, const char *text)
{
    text_list groups = capture(arena, pattern, text, 1);
    return groups.count ? groups.items[0] : NULL;
}

text_list regex_all(struct arena *arena, const char *pattern, const char *text)
{
    return capture(arena, pattern, text, SIZE_MAX);
}

const char *regex_replaced(struct arena *arena, const char *pattern, const char *text,
                           const char *instead)
{
    struct regex regex = prepare(pattern);
    text_list pieces = {0};
    size_t length = strlen(text);
    size_t at = 0;
    while (regex_find(&regex, text, length, at) && regex_group(&regex, 0).end > at) {
        VEC_PUSH(arena, pieces, text_copy(arena, text + at, regex_group(&regex, 0).start - at));
        at = regex_group(&regex, 0).end;
    }
    regex_release(&regex);
    VEC_PUSH(arena, pieces, text + at);
    return text_join(arena, pieces, instead);
}

bool regex_equal_any_case(const char *text, const char *other)
{
    int error = 0;
    PCRE2_SIZE error_offset = 0;
    struct regex regex = {pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED,
                                        PCRE2_LITERAL | PCRE2_UTF | PCRE2_CASELESS |
                                            PCRE2_ANCHORED | PCRE2_ENDANCHORED,
                                        &error, &error_offset, NULL),
                          allocated_or_exit(pcre2_match_data_create(1, NULL))};
    bool is_equal = regex.code && regex_find(&regex, other, strlen(other), 0);
    regex_release(&regex);
    return is_equal;
}

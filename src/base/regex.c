#include "base/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <string.h>

static text_list capture(struct arena *arena, const char *pattern, const char *text, size_t limit)
{
    text_list groups = {0};
    if (!text)
        return groups;
    int error = 0;
    PCRE2_SIZE error_offset = 0;
    // Patterns are the program's own, so only a lack of memory can stop one from compiling.
    pcre2_code *code = allocated_or_exit(pcre2_compile(
        (PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, PCRE2_MULTILINE, &error, &error_offset, NULL));
    pcre2_match_data *match = allocated_or_exit(pcre2_match_data_create_from_pattern(code, NULL));
    const PCRE2_SIZE *span = pcre2_get_ovector_pointer(match);
    size_t length = strlen(text);
    for (size_t start = 0; groups.count < limit &&
                           pcre2_match(code, (PCRE2_SPTR)text, length, start, 0, match, NULL) > 1;
         start = span[1] + (span[1] == span[0]))
        VEC_PUSH(arena, groups, text_copy(arena, text + span[2], span[3] - span[2]));
    pcre2_match_data_free(match);
    pcre2_code_free(code);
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

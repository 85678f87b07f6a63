#include "log/failures.h"

#include "knowledge/table.h"

#include <string.h>

struct failure_patterns failure_patterns_make(struct arena *arena)
{
    text_list any = {0};
    text_list final = {0};
    FOR_EACH_ROW (row, log_failures) {
        VEC_PUSH(arena, any, row->regex);
        if (text_equal(row->ends_program, "yes"))
            VEC_PUSH(arena, final, row->regex);
    }
    return (struct failure_patterns){regex_compile(arena, text_join(arena, any, "|")),
                                     regex_compile(arena, text_join(arena, final, "|")),
                                     regex_compile(arena, "\\b(?:INFO|DEBUG)\\b")};
}

void failure_patterns_release(struct failure_patterns *patterns)
{
    regex_release(patterns->any);
    regex_release(patterns->final);
    regex_release(patterns->chatter);
}

struct span failure_find(const struct failure_patterns *patterns, const char *text,
                         const char *is_known)
{
    size_t length = strlen(text);
    for (size_t at = 0; regex_find(patterns->any, text, length, at);) {
        struct span words = regex_group(patterns->any, 0);
        const char *before = memrchr(text, '\n', words.start);
        size_t start = before ? (size_t)(before - text) + 1 : 0;
        at = words.end + strcspn(text + words.end, "\n");
        if (regex_find(patterns->final, text, at, start) &&
            !is_known[regex_group(patterns->final, 0).start])
            return regex_group(patterns->final, 0);
        if (!memchr(is_known + start, true, at - start) &&
            !regex_find(patterns->chatter, text, at, start))
            return words;
    }
    return (struct span){0};
}

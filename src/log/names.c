#include "log/names.h"

#include <string.h>

// Its groups are a user and a machine: in a home folder, in a variable, or in a shell's prompt.
static const char PATTERN[] =
    "(?|(?:/(?:home\\d?|homes|Users|users|u)/(?:[A-Z]{2,}/"
    ")?)([\\w@\\x80-\\xff][-\\w.@\\x80-\\xff]{0,63})()"
    "|(?i:[a-z]:[/\\\\]+users)[/\\\\]+([^/\\\\:*?\"'`<>|\\n]{1,64})(?=[/\\\\]|$)()"
    "|\\b(?:USER|LOGNAME|USERNAME|SUDO_USER|SLURM_JOB_USER)['\"]?[=:] ?['\"]?([-\\w.@]{1,64})()"
    "|\\bHOME=\\S{0,200}/([-\\w.@]{1,64})()"
    "|\\bHOSTNAME=()([-\\w.]{1,64})"
    "|(?<![-\\w.@])([a-zA-Z][-\\w.]{0,63})@([-\\w.]{1,64})(?::[~/]| [^\\s\\]]{1,64}\\]| ~| "
    "\\S{1,64} %))";

struct regex *name_pattern_make(struct arena *arena)
{
    return regex_compile(arena, PATTERN);
}

void names_collect(struct arena *arena, struct regex *pattern, const char *text, bool must,
                   struct logged_names *names)
{
    enum { MOST_NAMES = 100 };
    text_list *lists[] = {&names->users, &names->hosts};
    size_t length = strlen(text);
    for (size_t at = 0; regex_find(pattern, text, length, at); at = regex_group(pattern, 0).end) {
        for (size_t i = 0; i < COUNT_OF(lists); i++) {
            struct arena scratch = {0};
            struct span span = regex_group(pattern, i + 1);
            const char *name = text_copy(&scratch, text + span.start, span.end - span.start);
            if (*name && (must || lists[i]->count < MOST_NAMES) && !text_list_has(*lists[i], name))
                VEC_PUSH(arena, *lists[i], text_format(arena, "%s", name));
            arena_deinit(&scratch);
        }
    }
}

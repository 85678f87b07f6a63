#include "packages/requirement.h"

#include <string.h>

const char *normal_package_name(struct arena *arena, const char *name)
{
    return text_join(arena, text_words(arena, text_lowercase(arena, name), "-_."), "-");
}

static const char *take_until(struct arena *arena, const char **at, const char *signs)
{
    const char *start = *at;
    *at += strcspn(start, signs);
    return text_trim(arena, text_copy(arena, start, (size_t)(*at - start)));
}

struct requirement requirement_parse(struct arena *arena, const char *line)
{
    const char *at = line;
    struct requirement requirement = {.text = take_until(arena, &at, ";@")};
    // A URL may hold a semicolon, but not one after a space.
    const char *marker = *at == '@' ? strstr(at, " ;") : *at ? at : NULL;
    requirement.marker = marker ? text_trim(arena, strchr(marker, ';') + 1) : NULL;
    at = requirement.text;
    requirement.name = normal_package_name(arena, take_until(arena, &at, "[(<>=!~"));
    if (*at == '[') {
        requirement.extras = text_words(arena, take_until(arena, &at, "]"), "[, \t");
        VEC_EACH (extra, requirement.extras)
            *extra = normal_package_name(arena, *extra);
    }
    requirement.specifiers = text_join(arena, text_words(arena, at, "]() \t"), "");
    return requirement;
}

requirement_list requirements_in(struct arena *arena, const char *metadata)
{
    static const char key[] = "Requires-Dist:";
    requirement_list requirements = {0};
    // An empty line ends the fields, and starts the description.
    for (const char *at = metadata; at && *at && *at != '\n'; at += *at != '\0') {
        if (!text_starts_with(at, key)) {
            at = strchrnul(at, '\n');
            continue;
        }
        at += strlen(key);
        struct requirement requirement = requirement_parse(arena, take_until(arena, &at, "\n"));
        if (*requirement.name)
            VEC_PUSH(arena, requirements, requirement);
    }
    return requirements;
}

const char *requirement_bound(struct arena *arena, const struct requirement *requirement,
                              const char *sign)
{
    text_list clauses = text_words(arena, requirement->specifiers, ",");
    VEC_EACH (clause, clauses) {
        if (strspn(*clause, "<>=!~") == strlen(sign) && text_starts_with(*clause, sign))
            return *clause + strlen(sign);
    }
    return NULL;
}

const char *requirements_bound(struct arena *arena, requirement_list requirements, const char *glob,
                               const char *sign)
{
    VEC_EACH (requirement, requirements) {
        const char *bound = text_matches_glob(requirement->name, glob)
                                ? requirement_bound(arena, requirement, sign)
                                : NULL;
        if (bound)
            return bound;
    }
    return NULL;
}

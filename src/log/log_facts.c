#include "log/log_facts.h"

#include <string.h>

const char *clue_fact(const struct clue *clue, const char *name)
{
    VEC_EACH (fact, clue->facts) {
        if (text_equal(fact->name, name))
            return fact->value;
    }
    return NULL;
}

const struct clue *log_sign(const struct log_facts *log, const char *sign)
{
    VEC_EACH (clue, log->clues) {
        if (text_equal((*clue)->sign, sign))
            return *clue;
    }
    return NULL;
}

static bool agree(const char *left, const char *right)
{
    struct version versions[] = {version_parse(left), version_parse(right)};
    bool are_versions = version_known(versions[0]) && version_known(versions[1]);
    bool have_labels = strchr(left, '+') && strchr(right, '+');
    return text_equal(left, right) ||
           (are_versions && !have_labels && !version_differs(versions[0], versions[1]));
}

const char *log_fact_of(const struct log_facts *log, const char *framework, const char *name)
{
    const char *best = NULL;
    VEC_EACH (clue, log->clues) {
        const char *value = clue_fact(*clue, name);
        if (!value || (framework && !text_equal((*clue)->framework, framework)))
            continue;
        if (best && !agree(best, value))
            return NULL;
        best = !best || strlen(value) > strlen(best) ? value : best;
    }
    return best;
}

const char *log_fact(const struct log_facts *log, const char *name)
{
    return log_fact_of(log, NULL, name);
}

struct version log_version(const struct log_facts *log, const char *name)
{
    return version_parse(log_fact(log, name));
}

void clue_add(struct arena *arena, struct clue *clue, const char *name, const char *value)
{
    if (text_is_set(value))
        VEC_PUSH(arena, clue->facts, (struct fact){name, text_copy(arena, value, strlen(value))});
}

struct clue *log_add(struct arena *arena, struct log_facts *log, const char *sign)
{
    struct clue *clue = ARENA_NEW(arena, struct clue);
    clue->sign = sign;
    VEC_PUSH(arena, log->clues, clue);
    return clue;
}

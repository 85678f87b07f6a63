#include "model/environment.h"

#include <string.h>
#include <strings.h>

static const char *value_if_named(struct environment environment, const char *assignment,
                                  const char *name)
{
    bool named =
        (environment.ignores_case ? strncasecmp : strncmp)(assignment, name, strlen(name)) == 0 &&
        assignment[strlen(name)] == '=';
    return named ? assignment + strlen(name) + 1 : NULL;
}

const char *environment_get(struct environment environment, const char *name)
{
    VEC_EACH (assignment, environment.assignments) {
        if (value_if_named(environment, *assignment, name))
            return value_if_named(environment, *assignment, name);
    }
    return NULL;
}

struct environment environment_with(struct arena *arena, struct environment environment,
                                    const char *name, const char *value)
{
    struct environment changed = {.ignores_case = environment.ignores_case};
    VEC_EACH (assignment, environment.assignments) {
        if (!value_if_named(environment, *assignment, name))
            VEC_PUSH(arena, changed.assignments, *assignment);
    }
    if (value)
        VEC_PUSH(arena, changed.assignments, text_format(arena, "%s=%s", name, value));
    return changed;
}

struct environment environment_changed(struct arena *arena, struct environment environment,
                                       variable_change_list changes)
{
    VEC_EACH (change, changes)
        environment = environment_with(arena, environment, change->name, change->value);
    return environment;
}

const char *assignment_name(struct arena *arena, const char *assignment)
{
    return text_copy(arena, assignment, strcspn(assignment, "="));
}

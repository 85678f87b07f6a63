// The advice of data/cures.tsv. Each piece is written there once, and `check`, `explain` and the
// manual all take it by its id.
#pragma once

#include "base/template.h"
#include "rules/context.h"

// The arguments are the id, and then a name and a value for each gap. A value may be NULL.
#define CURE(context, ...) cure_with(context, (const char *const[]){__VA_ARGS__, NULL})
#define CURE_TEXT(context, ...) (CURE(context, __VA_ARGS__).summary)

// The fix has no summary if there is no such id, or if a value that it cannot do without is
// unknown.
struct fix cure_fill(const struct rule_context *context, const char *id,
                     struct template_values values);
struct fix cure_with(const struct rule_context *context, const char *const *words);
// The tables name LD_LIBRARY_PATH, which this replaces with the variable of the host's own system.
const char *with_own_variable(const struct rule_context *context, const char *text);

static inline struct fix fix_wanting(struct fix fix, struct wanted_package wanted)
{
    fix.wanted = wanted;
    return fix;
}

static inline struct fix fix_needing_root(struct fix fix, bool needs_root)
{
    fix.needs_root = needs_root;
    return fix;
}

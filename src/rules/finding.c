#include "rules/finding.h"

bool is_fault(const struct finding *finding)
{
    return finding->severity != SEVERITY_NOTE;
}

bool finding_is_about(const struct finding *finding, const char *subject)
{
    return subject && map_get(&finding->subject_index, subject);
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static const char *copy_of(struct arena *arena, const char *text)
{
    return text ? text_format(arena, "%s", text) : NULL;
}

struct finding_key finding_key_copy(struct arena *arena, struct finding_key key)
{
    return KEY(key.code, copy_of(arena, key.subject), copy_of(arena, key.cause));
}

const char *finding_id(struct arena *arena, const struct finding *finding)
{
    struct finding_key key = finding->key;
    return text_format(arena, "%s\n%s\n%s", key.code, or_empty(key.subject), or_empty(key.cause));
}

bool findings_share_key(const struct finding *left, const struct finding *right)
{
    return text_equal(left->key.code, right->key.code) &&
           text_equal(or_empty(left->key.subject), or_empty(right->key.subject)) &&
           text_equal(or_empty(left->key.cause), or_empty(right->key.cause));
}

// Lines that show that something failed, whatever the cause: a crash, an exception, an error.
#pragma once

#include "base/regex.h"

struct failure_patterns {
    struct regex *any;
    // This matches the failures after which no program goes on.
    struct regex *final;
    struct regex *chatter;
};

struct failure_patterns failure_patterns_make(struct arena *arena);
void failure_patterns_release(struct failure_patterns *patterns);
// The words of the first failure; empty if there is none. `is_known` marks the bytes of known
// messages, many of which speak of an error and are harmless.
struct span failure_find(const struct failure_patterns *patterns, const char *text,
                         const char *is_known);

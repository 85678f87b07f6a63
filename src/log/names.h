// The users and machines that a log names, which a report for sharing must leave out.
#pragma once

#include "base/regex.h"

struct logged_names {
    text_list users;
    text_list hosts;
};

// It must be released.
struct regex *name_pattern_make(struct arena *arena);
// Adds those in the text, up to a limit unless they `must` be added.
void names_collect(struct arena *arena, struct regex *pattern, const char *text, bool must,
                   struct logged_names *names);

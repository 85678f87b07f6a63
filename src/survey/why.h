// Which of a diagnosis's libraries a user means by a name.
#pragma once

#include "diagnose/diagnosis.h"

struct traced {
    const struct process *process;
    const struct library *library;
    bool is_aside; // a sound part of cuDNN that was not asked about, and needs only a line
};

typedef VEC(struct traced) traced_list;

// `name` is a file's name, with or without `lib` and the suffix, or a component: "cudnn", "driver".
traced_list trace_library(struct arena *arena, const struct diagnosis *diagnosis, const char *name);
// What the search found at that place, in words.
const char *attempt_result(const struct library *library, const struct attempt *attempt);

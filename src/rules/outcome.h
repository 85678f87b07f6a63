// All the rules applied to one process.
#pragma once

#include "rules/context.h"

// From best to worst. A warning says that the target will run, which is more than `unknown` can.
enum verdict { VERDICT_OK, VERDICT_WARNING, VERDICT_UNKNOWN, VERDICT_BROKEN };

struct outcome {
    struct rule_context context;
    enum verdict verdict;
    // It works only after another import.
    bool needs_another;
    // Nobody need use this process, so its faults are notes and do not count.
    bool is_set_aside;
};

typedef VEC(struct outcome) outcome_list;

struct outcome judge(struct arena *arena, const struct examination *examination,
                     const struct process *process);
enum verdict verdict_of(const struct rule_context *context);

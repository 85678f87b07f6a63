// The conditions of `if` that can be settled without running anything.
#pragma once

#include "trace/modules.h"

enum truth { TRUTH_UNKNOWN, TRUTH_YES, TRUTH_NO };

struct circumstances {
    struct finder *finder;
    enum system system;
    // The module is the one that Python was started with.
    bool is_main;
};

// The machine is taken to have an NVIDIA GPU that works, since that is what the user asks about.
enum truth condition_holds(const struct circumstances *circumstances, const char *code);

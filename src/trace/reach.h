// A trace by package: each framework and GPU package that the program comes to, and what it loads.
#pragma once

#include "trace/trace.h"

struct reach {
    const char *package;
    enum need need;
    // The user's own code imports it.
    bool is_direct;
    // The events of its own code, in their order.
    VEC(const struct event *) loads;
};

typedef VEC(struct reach *) reach_list;

// They come in the order in which their binaries first load. `is_framework` says which have no
// events of their own, and load when they are imported.
reach_list trace_reaches(struct arena *arena, const struct trace *trace,
                         bool (*is_framework)(struct arena *arena, const char *package));
// Whether it happens whenever the package is imported.
bool load_is_sure(const struct reach *reach, const struct event *load);

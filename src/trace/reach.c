#include "trace/reach.h"

bool load_is_sure(const struct reach *reach, const struct event *load)
{
    return load->need <= reach->need && !load->is_caught;
}

static bool is_load(const struct event *event)
{
    return event->kind >= EVENT_EXTENSION && event->kind <= EVENT_NVIDIA_LIBRARY;
}

reach_list trace_reaches(struct arena *arena, const struct trace *trace,
                         bool (*is_framework)(struct arena *arena, const char *package))
{
    struct map by_package = {0};
    reach_list imported = {0};
    VEC_EACH (event, trace->events) {
        struct reach *reach = map_get(&by_package, event->package);
        if (!reach && event->kind == EVENT_PACKAGE) {
            map_put(arena, &by_package, event->package, reach = ARENA_NEW(arena, struct reach));
            *reach = (struct reach){event->package, .need = event->need};
            VEC_PUSH(arena, imported, reach);
        }
        if (reach && event->kind == EVENT_PACKAGE) {
            reach->need = event->need < reach->need ? event->need : reach->need;
            reach->is_direct |= event->is_direct;
        } else if (reach && is_load(event)) {
            VEC_PUSH(arena, reach->loads, event);
        }
    }
    reach_list ordered = {0};
    struct map placed = {0};
    VEC_EACH (event, trace->events) {
        struct reach *reach = map_get(&by_package, event->package);
        if (!reach || map_get(&placed, event->package) ||
            !(is_load(event) || (event->kind == EVENT_PACKAGE && event->need == reach->need &&
                                 is_framework(arena, event->package))))
            continue;
        map_put(arena, &placed, event->package, reach);
        VEC_PUSH(arena, ordered, reach);
    }
    VEC_EACH (reach, imported) {
        if (!map_get(&placed, (*reach)->package))
            VEC_PUSH(arena, ordered, *reach);
    }
    return ordered;
}

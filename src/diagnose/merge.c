#include "diagnose/merge.h"

struct merger {
    struct arena *arena;
    finding_list kept;
    struct map by_key;
    // This holds the codes of the errors and warnings that are kept.
    struct map fault_codes;
};

static void merge_one(struct merger *merger, const struct process *process, struct finding *finding)
{
    // A package that is only there for others adds nothing to a fault of that kind.
    if (process->is_incidental && map_get(&merger->fault_codes, finding->key.code))
        return;
    const char *id = finding_id(merger->arena, finding);
    struct finding *first = map_get(&merger->by_key, id);
    if (!first) {
        map_put(merger->arena, &merger->by_key, id, finding);
        VEC_PUSH(merger->arena, merger->kept, finding);
        if (is_fault(finding))
            map_put(merger->arena, &merger->fault_codes, finding->key.code, finding);
    } else if (is_fault(finding) == is_fault(first)) {
        VEC_PUSH(merger->arena, first->duplicates, finding);
        if (first->affects.items[first->affects.count - 1] != finding->process)
            VEC_PUSH(merger->arena, first->affects, finding->process);
    }
}

finding_list merge_findings(struct arena *arena, outcome_list outcomes)
{
    struct merger merger = {.arena = arena};
    for (int rank = 0; rank <= 2 * SEVERITY_NOTE; rank++) {
        VEC_EACH (outcome, outcomes) {
            VEC_EACH (finding, outcome->context.findings) {
                if (2 * (int)(*finding)->severity + (*finding)->is_about_absence == rank)
                    merge_one(&merger, outcome->context.process, *finding);
            }
        }
    }
    return merger.kept;
}

#include "diagnose/unrecorded.h"

#include "base/path.h"
#include "knowledge/libraries.h"

enum { MAX_NAMED = 20 };

void doubt_gaps(const struct world *world, size_t first, doubt_list *doubts)
{
    text_list gaps = tree_gaps(world->tree);
    if (world->caveat)
        doubt_add(world->arena, doubts, "the snapshot", world->caveat);
    size_t limit = doubts->count + MAX_NAMED;
    VEC_EACH (read_error, tree_read_errors(world->tree)->list) {
        if (read_error - tree_read_errors(world->tree)->list.items < MAX_NAMED)
            doubt_add(world->arena, doubts, read_error->path,
                      text_format(world->arena, "it %s", read_error->problem));
    }
    for (size_t i = first; i < gaps.count && doubts->count < limit; i++)
        doubt_add(world->arena, doubts, gaps.items[i], "the snapshot does not record it");
}

// A later release looks at files that an earlier one did not record. Unless one of them is a
// library, the question as it was recorded keeps its answer.
static bool gaps_matter(const struct world *world, size_t first)
{
    text_list gaps = tree_gaps(world->tree);
    bool matter = world->strays && gaps.count > first;
    for (size_t i = first; !matter && i < gaps.count; i++)
        matter = library_is_named_for(world->system, path_name(gaps.items[i])) ||
                 tree_find(world->tree, gaps.items[i])->binary;
    return matter;
}

void judge_gaps(const struct world *world, size_t first, struct diagnosis *diagnosis)
{
    size_t earlier = diagnosis->unchecked.count;
    doubt_gaps(world, first, &diagnosis->unchecked);
    // What was read in a read error's place is kept, so one from an earlier diagnosis counts too.
    bool is_unknown =
        world->caveat || tree_read_errors(world->tree)->list.count || gaps_matter(world, first);
    VEC_EACH (process, diagnosis->examination.processes) {
        VEC_EACH (library, process->libraries)
            is_unknown |= library->status == LOAD_UNKNOWN && tree_gaps(world->tree).count > first &&
                          !identity_is(&library->identity, "driver");
    }
    if (!is_unknown)
        return;
    for (size_t i = earlier; i < diagnosis->unchecked.count; i++)
        diagnosis->unchecked.items[i].is_vital = true;
    diagnosis->verdict = VERDICT_UNKNOWN;
    diagnosis->findings.count = 0;
    VEC_EACH (outcome, diagnosis->outcomes) {
        outcome->verdict = VERDICT_UNKNOWN;
        outcome->context.findings.count = 0;
    }
}

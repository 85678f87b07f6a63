// A node affinity by labels. It names the hosts that were found to work, and never those that were
// not, so that a node of a new kind stays out until it has been judged.
#include "base/regex.h"
#include "fleet/labels.h"
#include "fleet/selectors.h"

#define BIT(label) (1U << LABEL_##label)

enum {
    OF_DRIVER = BIT(CC_MAJOR) - 1,
    OF_CC = BIT(CC_MAJOR) | BIT(CC_MINOR),
    OF_GPU = OF_CC | BIT(PRODUCT) | BIT(GKE_PRODUCT),
};

enum detail { BY_BRANCH_AND_CC, AND_BY_PRODUCT, BY_ALL_LABELS, DETAIL_COUNT };

static const char LABEL_VALUE[] = "\\A(|[A-Za-z\\d](?:[-.\\w]{0,61}[A-Za-z\\d])?)\\z";

static unsigned labels_for(const struct fleet *fleet, const struct label_set *set,
                           enum detail detail)
{
    unsigned present = 0;
    for (int label = 0; label < LABEL_COUNT; label++)
        present |= set->values[label] ? 1U << label : 0;
    unsigned branch = present & BIT(BRANCH)       ? BIT(BRANCH)
                      : present & BIT(OLD_BRANCH) ? BIT(OLD_BRANCH)
                                                  : BIT(DRIVER);
    unsigned gpu = detail == BY_BRANCH_AND_CC && (present & OF_CC) == OF_CC ? OF_CC : OF_GPU;
    unsigned wanted = detail == BY_ALL_LABELS ? present : branch | gpu | BIT(PROCESSOR);
    // What a what-if replaces will be labelled otherwise once it has come true.
    if (version_known(fleet->what_if.driver))
        wanted &= ~(unsigned)OF_DRIVER;
    if (fleet->what_if.gpus.count)
        wanted &= ~(unsigned)OF_GPU;
    return wanted & present;
}

static bool agree(const struct label_set *set, const struct label_set *other, unsigned labels)
{
    for (int label = 0; label < LABEL_COUNT; label++) {
        if (labels >> label & 1 && !text_equal(set->values[label], other->values[label]))
            return false;
    }
    return true;
}

// The fewest labels of a working node that no failing one shares; 0 if there are none.
static unsigned separating_labels(const struct fleet *fleet, const struct label_set *set)
{
    for (int detail = 0; detail < DETAIL_COUNT; detail++) {
        unsigned labels = labels_for(fleet, set, detail);
        bool separates = labels & (OF_DRIVER | OF_GPU);
        VEC_EACH (other, fleet->label_sets)
            separates =
                separates && (group_works(fleet, (*other)->group) || !agree(set, *other, labels));
        if (separates)
            return labels;
    }
    return 0;
}

// Terms that differ only in their first value, which is the driver's, become one.
static bool add_term(struct arena *arena, struct map *firsts, const struct label_set *set,
                     unsigned labels, struct selectors *selectors)
{
    term wanted = {0};
    text_list parts = {0};
    for (int label = 0; label < LABEL_COUNT; label++) {
        if (!(labels >> label & 1))
            continue;
        if (!regex_first(arena, LABEL_VALUE, set->values[label]))
            return false;
        struct label_requirement requirement = {.key = LABEL_KEYS[label]};
        VEC_PUSH(arena, requirement.values, set->values[label]);
        VEC_PUSH(arena, parts,
                 text_format(arena, "%d=%s", label, wanted.count ? set->values[label] : ""));
        VEC_PUSH(arena, wanted, requirement);
    }
    if (!wanted.count)
        return false;
    const char *key = text_join(arena, parts, ",");
    struct label_requirement *first = map_get(firsts, key);
    if (first) {
        text_list_add_once(arena, &first->values, wanted.items[0].values.items[0]);
    } else {
        map_put(arena, firsts, key, wanted.items);
        VEC_PUSH(arena, selectors->terms, wanted);
    }
    return true;
}

bool select_by_labels(const struct fleet *fleet, struct selectors *selectors)
{
    struct map firsts = {0};
    VEC_EACH (set, fleet->label_sets) {
        if (group_works(fleet, (*set)->group) &&
            !add_term(fleet->arena, &firsts, *set, separating_labels(fleet, *set), selectors)) {
            selectors->terms.count = 0;
            return false;
        }
    }
    return fleet->label_sets.count > 0;
}

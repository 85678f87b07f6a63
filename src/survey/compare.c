#include "survey/compare.h"

#include "base/path.h"
#include "diagnose/proof.h"

#include <stdlib.h>
#include <string.h>

// Findings that hang on a trait without naming it among their subjects.
static const struct {
    enum trait_kind kind;
    const char *what;
    const char *codes;
} BEARINGS[] = {
    {TRAIT_FRAMEWORK, "*",
     "driver-too-old gpu-too-new gpu-too-old ptx-too-new jit-stall "
     "cudnn-mismatch extension-abi framework-mismatch cpu-only-build"},
    {TRAIT_LIBRARY, "cudart", "driver-too-old"},
    {TRAIT_DEVICE_CODE, "*", "gpu-too-new gpu-too-old ptx-too-new jit-stall"},
};

static bool has_fault_coded(const struct diagnosis *diagnosis, const char *code)
{
    VEC_EACH (finding, diagnosis->findings) {
        if (is_fault(*finding) && text_equal((*finding)->key.code, code))
            return true;
    }
    return false;
}

// Messages have paths in them, which may differ where the fault does not.
static bool is_same_fault(const struct finding *one, const struct finding *other)
{
    bool shares_subject = !one->subjects.count || !other->subjects.count;
    VEC_EACH (subject, one->subjects) {
        VEC_EACH (others, other->subjects)
            shares_subject |= text_equal(path_name(*subject), path_name(*others));
    }
    return text_equal(one->key.code, other->key.code) && one->severity == other->severity &&
           shares_subject;
}

static bool is_own_fault(const struct side sides[2], int side, const struct finding *finding)
{
    VEC_EACH (other, sides[!side].diagnosis.findings) {
        if (is_same_fault(finding, *other))
            return false;
    }
    return is_fault(finding);
}

static bool is_about(const struct finding *finding, const struct contrast *contrast,
                     const struct trait *trait)
{
    for (size_t i = 0; i < COUNT_OF(BEARINGS); i++) {
        if (BEARINGS[i].kind == contrast->kind &&
            text_matches_glob(contrast->what, BEARINGS[i].what) &&
            text_contains(BEARINGS[i].codes, finding->key.code))
            return true;
    }
    for (size_t i = 0; trait && i < trait->subjects.count; i++) {
        if (finding_is_about(finding, trait->subjects.items[i]))
            return true;
    }
    VEC_EACH (fix, finding->fixes) {
        VEC_EACH (variable, fix->change.variables) {
            if (fix->is_proven && text_equal(variable->name, contrast->what))
                return true;
        }
    }
    return false;
}

// One side with the other's driver, GPUs or variable. Returns whether that could be judged.
static bool diagnose_with_others(const struct side sides[2], int side,
                                 const struct contrast *contrast, struct diagnosis *after)
{
    struct world world = sides[side].world;
    struct question question = sides[side].question;
    const struct diagnosis *other = &sides[!side].diagnosis;
    struct variable_change change = {contrast->what, contrast->values[!side]};
    question.is_what_if = true;
    if (world.system != sides[!side].world.system)
        return false;
    if (contrast->kind == TRAIT_DRIVER && version_known(other->driver))
        host_assume_driver(&world.host, other->driver);
    else if (contrast->kind == TRAIT_GPU && other->examination.host.gpus.count)
        host_assume_gpus(&world.host, other->examination.host.gpus);
    else if (contrast->kind == TRAIT_VARIABLE)
        question.changes = (variable_change_list){&change, 1, 1};
    else
        return false;
    world.strays |= contrast->kind == TRAIT_VARIABLE;
    return !diagnose(&world, &question, after) && after->verdict != VERDICT_UNKNOWN;
}

// A fault that only gives way to another, which neither side has, is not explained.
static bool has_third_fault(const struct side sides[2], const struct diagnosis *after)
{
    VEC_EACH (finding, after->findings) {
        if ((*finding)->severity == SEVERITY_ERROR &&
            !has_fault_coded(&sides[0].diagnosis, (*finding)->key.code) &&
            !has_fault_coded(&sides[1].diagnosis, (*finding)->key.code))
            return true;
    }
    return false;
}

static void tie_to_faults(const struct side sides[2], int side, const struct trait *trait,
                          struct contrast *contrast)
{
    struct diagnosis after;
    bool is_tried = diagnosis_has_faults(&sides[side].diagnosis) &&
                    diagnose_with_others(sides, side, contrast, &after) &&
                    !has_third_fault(sides, &after);
    VEC_EACH (finding, sides[side].diagnosis.findings) {
        enum tie tie = !is_own_fault(sides, side, *finding)                         ? TIE_NONE
                       : is_tried && !has_fault_coded(&after, (*finding)->key.code) ? TIE_PROVEN
                       : is_about(*finding, contrast, trait)                        ? TIE_NAMED
                                                                                    : TIE_NONE;
        if (tie < contrast->tie) {
            contrast->tie = tie;
            contrast->explains = *finding;
        }
    }
}

static const struct trait *find_like(trait_list traits, const struct trait *trait)
{
    VEC_EACH (other, traits) {
        if ((*other)->kind == trait->kind && text_equal((*other)->what, trait->what))
            return *other;
    }
    return NULL;
}

static bool has_every_kind_of(gpu_list gpus, gpu_list others)
{
    size_t found = 0;
    VEC_EACH (other, others) {
        bool has_it = false;
        VEC_EACH (gpu, gpus)
            has_it |= version_known(gpu->cc) && text_equal(gpu->cc.text, other->cc.text);
        found += has_it;
    }
    return found == others.count;
}

// A branch may stand for its release, and GPUs of one architecture run the same code.
static bool are_alike(const struct side sides[2], enum trait_kind kind)
{
    const struct diagnosis *a = &sides[0].diagnosis;
    const struct diagnosis *b = &sides[1].diagnosis;
    if (kind == TRAIT_GPU)
        return has_every_kind_of(a->examination.host.gpus, b->examination.host.gpus) &&
               has_every_kind_of(b->examination.host.gpus, a->examination.host.gpus);
    return kind == TRAIT_DRIVER && version_at_least(a->driver, b->driver) &&
           version_at_least(b->driver, a->driver);
}

static void add_contrast(const struct side sides[2], const struct trait *either,
                         const struct trait *const pair[2], contrast_list *contrasts)
{
    struct arena *arena = sides[0].world.arena;
    struct contrast contrast = {either->kind, either->what, .tie = TIE_NONE};
    for (int side = 0; side < 2; side++) {
        if (pair[side] && pair[side]->values.count)
            contrast.values[side] = text_join(arena, pair[side]->values, ", ");
        if (pair[side] && pair[side]->places.count)
            contrast.places[side] = text_join(arena, pair[side]->places, " and ");
    }
    if (contrast.values[0] == contrast.values[1] ||
        text_equal(contrast.values[0], contrast.values[1]))
        return;
    for (int side = 0; side < 2; side++)
        tie_to_faults(sides, side, pair[side], &contrast);
    bool is_one_sided = either->kind == TRAIT_LIBRARY && !(pair[0] && pair[1]);
    if (contrast.explains || !(either->is_minor || is_one_sided || are_alike(sides, either->kind)))
        VEC_PUSH(arena, *contrasts, contrast);
}

// So that two sides with other verdicts never look alike.
static void add_unexplained(const struct side sides[2], int side, contrast_list *contrasts)
{
    VEC_EACH (finding, sides[side].diagnosis.findings) {
        bool is_explained = !is_own_fault(sides, side, *finding);
        VEC_EACH (contrast, *contrasts)
            is_explained |= contrast->explains &&
                            text_equal(contrast->explains->key.code, (*finding)->key.code);
        struct contrast contrast = {TRAIT_FINDING, (*finding)->key.code, .tie = TIE_NAMED,
                                    *finding};
        contrast.values[side] = (*finding)->message;
        if (!is_explained)
            VEC_PUSH(sides[0].world.arena, *contrasts, contrast);
    }
}

static int rank_of(const struct contrast *contrast)
{
    enum severity severity = contrast->explains ? contrast->explains->severity : SEVERITY_NOTE;
    return 100 * (int)severity + 20 * (int)contrast->tie + (int)contrast->kind;
}

static int likeliest_first(const void *left, const void *right)
{
    const struct contrast *pair[] = {left, right};
    int order = rank_of(pair[0]) - rank_of(pair[1]);
    return order ? order : strcmp(pair[0]->what, pair[1]->what);
}

contrast_list compare_sides(const struct side sides[2])
{
    trait_list first = traits_of(&sides[0].world, &sides[0].diagnosis);
    trait_list second = traits_of(&sides[1].world, &sides[1].diagnosis);
    contrast_list contrasts = {0};
    VEC_EACH (trait, first)
        add_contrast(sides, *trait, (const struct trait *[]){*trait, find_like(second, *trait)},
                     &contrasts);
    VEC_EACH (trait, second) {
        if (!find_like(first, *trait))
            add_contrast(sides, *trait, (const struct trait *[]){NULL, *trait}, &contrasts);
    }
    for (int side = 0; side < 2; side++)
        add_unexplained(sides, side, &contrasts);
    if (contrasts.count)
        qsort(contrasts.items, contrasts.count, sizeof(*contrasts.items), likeliest_first);
    return contrasts;
}

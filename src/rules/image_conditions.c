#include "rules/image_conditions.h"

#include "base/regex.h"
#include "knowledge/drivers.h"

#include <string.h>

// No file gives a GPU's brand, and one product has had several.
static const struct {
    const char *name;
    const char *brands;
} BRANDS[] = {
    {"*GeForce*", "geforce geforcertx"},
    {"*T[Ii][Tt][Aa][Nn]*", "titan titanrtx geforce"},
    {"*", "unknown tesla nvidia quadro quadrortx nvidiartx geforce grid"},
};

struct machine {
    struct version cuda;
    struct version driver;
    struct version arch;
    const char *brand;
};

static enum answer compare(struct version ours, const char *relation, struct version theirs)
{
    // Of a driver that is given by its branch, the rest is some number above zero.
    bool is_branch = ours.count == 1;
    int order = version_below(ours, theirs) ? -1 : version_below(theirs, ours) || is_branch;
    if (!version_known(ours) || !version_known(theirs) ||
        (is_branch && theirs.part[1] && ours.part[0] == theirs.part[0]))
        return ANSWER_OPEN;
    for (int i = 0; !order && i < VERSION_MAX_PARTS; i++)
        order = (ours.part[i] > theirs.part[i]) - (ours.part[i] < theirs.part[i]);
    bool holds = *relation == '!' ? order != 0 : strchr(relation, "<=>"[order + 1]) != NULL;
    return holds ? ANSWER_YES : ANSWER_NO;
}

static enum answer condition_holds(struct arena *arena, const struct machine *machine,
                                   const char *condition)
{
    size_t length = strcspn(condition, "<>=!");
    const char *name = text_copy(arena, condition, length);
    const char *relation = text_copy(arena, condition + length, strspn(condition + length, "<>=!"));
    const char *value = condition + length + strlen(relation);
    if (text_equal(name, "brand"))
        return text_equal(value, machine->brand) == (*relation == '=') ? ANSWER_YES : ANSWER_NO;
    return compare(text_equal(name, "cuda")     ? machine->cuda
                   : text_equal(name, "driver") ? machine->driver
                   : text_equal(name, "arch")   ? machine->arch
                                                : (struct version){0},
                   relation, version_parse(value));
}

// A space is "or", and a comma "and".
static enum answer holds_on(const struct machine *machine, const char *requirement)
{
    struct arena scratch = {0};
    text_list choices = text_words(&scratch, text_lowercase(&scratch, requirement), " ");
    enum answer best = choices.count ? ANSWER_NO : ANSWER_YES;
    VEC_EACH (choice, choices) {
        enum answer worst = ANSWER_YES;
        text_list conditions = text_words(&scratch, *choice, ",");
        VEC_EACH (condition, conditions) {
            enum answer answer = condition_holds(&scratch, machine, *condition);
            worst = answer < worst ? answer : worst;
        }
        best = worst > best ? worst : best;
    }
    arena_deinit(&scratch);
    return best;
}

static enum answer holds_for_gpu(const struct rule_context *context, const struct gpu *gpu,
                                 const char *requirement)
{
    struct version driver = context->host->assumed_driver;
    struct cuda_support support = driver_cuda(driver, SYSTEM_LINUX);
    // A driver that is newer than the tables runs at least what they know.
    struct machine machine = {support.cuda, driver, .arch = gpu->cc};
    size_t row = 0;
    while (!text_matches_glob(gpu->name, BRANDS[row].name))
        row++;
    text_list brands = text_words(context->arena, BRANDS[row].brands, " ");
    enum answer answer = ANSWER_OPEN;
    VEC_EACH (brand, brands) {
        machine.brand = *brand;
        enum answer own = holds_on(&machine, requirement);
        answer = brand == brands.items || own == answer ? own : ANSWER_OPEN;
    }
    return answer == ANSWER_NO && !support.certain ? ANSWER_OPEN : answer;
}

enum answer image_condition_holds(const struct rule_context *context, const char *requirement)
{
    gpu_list gpus = context->host->gpus;
    enum answer worst =
        gpus.count ? ANSWER_YES : holds_for_gpu(context, &(struct gpu){.name = ""}, requirement);
    VEC_EACH (gpu, gpus) {
        enum answer answer = holds_for_gpu(context, gpu, requirement);
        worst = answer < worst ? answer : worst;
    }
    return worst;
}

bool image_condition_is_valid(struct arena *arena, const char *requirement)
{
    const char *first = regex_first(arena, "([^ ,]+)", requirement);
    return !first ||
           regex_first(
               arena,
               "(?i)\\A((?:cuda|driver|arch)(?:[<>!]?=|[<>])\\d[\\d.]*|brand!?=[^<>=!].*)\\z",
               first);
}

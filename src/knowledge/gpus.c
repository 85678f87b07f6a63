#include "knowledge/gpus.h"

#include "base/regex.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const struct architectures_row *architecture_find(struct version cc)
{
    FOR_EACH_ROW (row, architectures) {
        if (text_equal(row->cc, cc.text))
            return row;
    }
    return NULL;
}

const struct pci_chips_row *pci_chip_find(const char *device_id)
{
    FOR_EACH_ROW (row, pci_chips) {
        if (device_id && strlen(device_id) == 4 && strstr(row->pci_device_ids, device_id))
            return row;
    }
    return NULL;
}

struct version gpu_parse_cc(const char *text)
{
    struct arena scratch = {0};
    struct version cc = version_parse(regex_first(&scratch, "\\A(\\d\\d?\\.\\d)\\z", text));
    const char *digits = regex_first(&scratch, "(?i)\\A(?:sm|compute)?_?(\\d{2,3})[af]?\\z", text);
    if (digits) {
        int number = version_parse(digits).part[0];
        cc = version_make(number / 10, number % 10, -1);
        // A bare number may as well be a product, such as the GTX 750.
        if (isdigit((unsigned char)text[0]) && !architecture_find(cc))
            cc = (struct version){0};
    }
    arena_deinit(&scratch);
    return cc;
}

static bool is_one_of(const char *word, const char *spaced_words)
{
    for (const char *at = spaced_words; (at = strstr(at + 1, word));) {
        if (at[-1] == ' ' && at[strlen(word)] == ' ')
            return true;
    }
    return false;
}

// Lowercase runs of letters or of digits, without the brands, which people leave out.
static text_list name_words(struct arena *arena, const char *name)
{
    text_list words = {0};
    while (*name) {
        size_t length = strspn(name, "0123456789");
        while (!isdigit((unsigned char)*name) && isalpha((unsigned char)name[length]))
            length++;
        char *word = text_copy(arena, name, length);
        for (size_t i = 0; i < length; i++)
            word[i] = (char)tolower((unsigned char)word[i]);
        if (length && !is_one_of(word, " nvidia geforce tesla quadro "))
            VEC_PUSH(arena, words, word);
        name += length ? length : 1;
    }
    return words;
}

// Whether the words may follow a product's name without making it another chip, or naming one.
static bool is_variant(struct arena *arena, text_list words)
{
    static const char pattern[] =
        "\\A((?:(?:sxm|hbm|nvl|gen|v(?= \\d\\z))(?: \\d{1,2})?|pg \\d+(?: \\d+)?|\\d{1,3}(?: "
        "(?:gb|g|[abcq]))?|"
        "(?<=\\d )e|pcie|pci e|laptop|gpu|generation|mobile|with|max q|design|ti|super|"
        "dgxs|fhhl|ls|n|blackwell|workstation|edition)(?: |\\z))*+\\z()";
    return regex_first(arena, pattern, text_join(arena, words, " "));
}

// How many words of the product the name has; 0 if it means another product.
static size_t match(struct arena *arena, text_list name, const char *product_name)
{
    static const char series[] = " rtx gtx gt ";
    // A product's name may end in a remark: "GB10 (DGX Spark)", "RTX PRO 5000 Blackwell".
    text_list product = name_words(arena, product_name);
    const char *remark = strstr(product_name, "Blackwell");
    size_t length = remark ? (size_t)(remark - product_name) : strcspn(product_name, "(");
    size_t needed = name_words(arena, text_copy(arena, product_name, length)).count;
    size_t skipped = is_one_of(product.items[0], series) && !is_one_of(name.items[0], series);
    size_t same = 0;
    while (same < name.count && skipped + same < product.count &&
           text_equal(name.items[same], product.items[skipped + same]))
        same++;
    if (skipped + same < needed)
        return 0;
    // Letters tell the boards of one chip apart: K20Xm, V100S, T4G, RTX 4090 D.
    const char *boards = text_starts_with(product_name, "Tesla K") ? " c d m s st t x xm "
                         : text_starts_with(product_name, "Tesla") ? " s g "
                                                                   : " d ";
    size_t tail = same + (same < name.count && is_one_of(name.items[same], boards));
    return is_variant(arena, (text_list){name.items + tail, name.count - tail, 0}) ? same : 0;
}

const struct gpus_row *gpu_find(const char *name, bool *ambiguous)
{
    struct arena scratch = {0};
    text_list words = name_words(&scratch, name);
    const struct gpus_row *best = NULL;
    size_t best_length = 0;
    *ambiguous = false;
    FOR_EACH_ROW (row, gpus) {
        size_t length = words.count ? match(&scratch, words, row->name) : 0;
        if (length > best_length) {
            best = row;
            best_length = length;
            *ambiguous = text_contains(row->cc, " ");
        } else if (best && length == best_length) {
            *ambiguous |= !text_equal(row->cc, best->cc);
        }
    }
    arena_deinit(&scratch);
    return *ambiguous ? NULL : best;
}

struct version gpu_cc_by_start(const char *start)
{
    struct arena scratch = {0};
    const char *wanted = text_join(&scratch, name_words(&scratch, start), "");
    const char *cc = NULL;
    bool ambiguous = !strpbrk(wanted, "0123456789");
    FOR_EACH_ROW (row, gpus) {
        if (!text_starts_with(text_join(&scratch, name_words(&scratch, row->name), ""), wanted))
            continue;
        ambiguous |= text_contains(row->cc, " ") || (cc && !text_equal(cc, row->cc));
        cc = row->cc;
    }
    arena_deinit(&scratch);
    return version_parse(ambiguous ? NULL : cc);
}

static bool is_tegra(int architecture)
{
    const struct architectures_row *row =
        architecture_find(version_make(architecture / 10, architecture % 10, -1));
    return row && text_equal(row->last_driver_branch, "-");
}

int gpu_architecture(struct version cc)
{
    enum { ABSURD = 100000 };
    return cc.part[0] < ABSURD && cc.part[1] < ABSURD ? 10 * cc.part[0] + cc.part[1] : 10 * ABSURD;
}

// Thor is 10.1 up to CUDA 12.9 and 11.0 from then on.
static int current_number(int architecture)
{
    return architecture == 101 ? 110 : architecture;
}

bool gpu_runs(struct version cc, const struct fatbin_target *target, struct version built_with)
{
    int gpu = current_number(gpu_architecture(cc));
    int code = current_number(target->architecture);
    if (code == gpu)
        return true;
    if (code > gpu || target->suffix == 'a')
        return false;
    if (target->kind == FATBIN_PTX && !target->suffix)
        return true;
    bool orin_shares_code = gpu == 87 && version_at_least(built_with, version_parse("13.2"));
    return code / 10 == gpu / 10 && !is_tegra(code) && (!is_tegra(gpu) || orin_shares_code);
}

bool gpu_runs_one_of(struct version cc, const char *sass, struct version built_with)
{
    for (const char *at = sass; at; at = strchr(at + 1, ' ')) {
        struct fatbin_target target = {FATBIN_SASS, .architecture = (int)strtol(at, NULL, 10)};
        if (target.architecture && gpu_runs(cc, &target, built_with))
            return true;
    }
    return false;
}

const char *other_gpu_platform(struct arena *arena, const char *text)
{
    text_list words = regex_all(arena, "([a-z]+)", text);
    FOR_EACH_ROW (row, other_gpu_platforms) {
        if (text_list_has(words, row->mark))
            return row->title;
    }
    return NULL;
}

// A distribution is named as its module, perhaps with an ending: jaxlib, cupy-cuda12x.
static bool is_named_for(const char *name, const char *module)
{
    for (; *module; name++, module++) {
        if (*name != (*module == '_' ? '-' : *module))
            return false;
    }
    return !*name || text_equal(name, "lib") || text_starts_with(name, "-cu") ||
           text_equal(name, "-gpu") || text_starts_with(name, "-gpu-cu") ||
           text_equal(name, "-python");
}

bool is_gpu_package(const char *name)
{
    bool is_one = text_starts_with(name, "nvidia-") || text_starts_with(name, "cuda-");
    FOR_EACH_ROW (row, gpu_modules)
        is_one = is_one || is_named_for(name, row->module);
    return is_one;
}

bool is_gpu_module(const char *module)
{
    FOR_EACH_ROW (row, gpu_modules) {
        if (text_equal(row->module, module))
            return true;
    }
    return false;
}

// NVIDIA's forward-compatibility driver, which runs a newer CUDA on an older kernel module.
#include "base/path.h"
#include "base/regex.h"
#include "fix/packages.h"
#include "knowledge/drivers.h"
#include "rules/advice.h"

// Some workstation cards allow forward compatibility too, but NVIDIA lists none.
static bool gpu_is_for_data_centres(struct arena *arena, const struct gpu *gpu)
{
    return regex_first(
        arena,
        "\\A(?:NVIDIA "
        ")?(Tesla|(?:G?[BH]\\d00|[APV]100|A800|A[134]0G?|A16|A2|H20|L[24]0S?|[LPT]4|P40)\\b)",
        gpu->name);
}

bool choose_compat(const struct package_search *search, struct fix *fix)
{
    struct arena *arena = search->world->arena;
    const struct rule_context *context = search->context;
    const struct driver_branches_row *branch =
        driver_branch_find(version_cut(search->diagnosis->driver, 1));
    const char *home = world_home(search->world);
    bool is_allowed = branch && context->host->kind == HOST_LINUX && context->gpus.count &&
                      text_starts_with(home, "/") && !context->driver.is_compat;
    VEC_EACH (seen, context->gpus)
        is_allowed &= gpu_is_for_data_centres(arena, seen->gpu);
    FOR_EACH_ROW (row, library_packages) {
        struct version cuda = version_cut(version_parse(row->versions), 2);
        if (!is_allowed || !text_equal(row->component, "driver") ||
            !version_at_least(cuda, fix->wanted.version) ||
            !version_at_least(version_parse(branch->compat_max_cuda), cuda) ||
            !platform_fits(search, row->machine, row->glibc) ||
            !cuda_fits(&(struct rule_context){.gpus = context->gpus}, cuda))
            continue;
        const char *prefix = path_join(arena, home, ".local/lib/cuda-compat");
        const char *folder = path_join(arena, prefix, "cuda-compat");
        *fix = advise_folders(context, CURE_TEXT(context, "compat-driver", "cuda", cuda.text),
                              (text_list){&folder, 1, 1});
        text_list words = {0};
        add_words(arena, &words, "conda create --channel conda-forge --prefix");
        VEC_PUSH(arena, words, prefix);
        VEC_PUSH(arena, words, text_format(arena, "%s=%s", row->package, row->versions));
        VEC_PUSH(arena, fix->steps, words);
        fix->effort = EFFORT_DRIVER;
        return fix->summary;
    }
    return false;
}

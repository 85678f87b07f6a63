// What a framework demands beyond loading: least versions, a call by the program, a CUDA build.
#include "rules/advice.h"
#include "rules/rules.h"

static void judge_floor(struct rule_context *context, const struct build *build,
                        const struct floor *floor)
{
    const struct library *library = process_library(context->process, floor->component);
    if (!library_is_loaded(library) || !version_below(library->version, floor->version) ||
        has_fault_about(context, library->name))
        return;
    struct finding *finding =
        add_finding(context, KEY("symbol-missing", library->path, build->module), SEVERITY_ERROR,
                    "%s is too old for %s, which needs %s", library_title(context->arena, library),
                    build_name(context->arena, build), floor->version.text);
    add_library_evidence(context, finding, library);
    add_evidence(context, finding, "%s checks this when it starts, and then runs on the CPU",
                 build->title);
    add_fix(context, finding, advise_package(context, library, floor->version));
}

static struct version process_cuda(const struct process *process)
{
    const struct build *torch = process_build(process, "torch");
    return torch ? torch->cuda : (struct version){0};
}

static void report_lack(struct rule_context *context, const struct build *build,
                        const struct lack *lack)
{
    static const char *const codes[] = {[LACKS_BUILD_FOR_CUDA] = "framework-mismatch",
                                        [LACKS_HOST_COMPILER] = "host-compiler",
                                        [LACKS_CUDA_TOOL] = "toolkit-missing",
                                        [LACKS_LIBRARY] = "library-missing",
                                        [LACKS_MODULE] = "module-missing"};
    static const enum severity severities[] = {[USE_SURE] = SEVERITY_ERROR,
                                               [USE_LIKELY] = SEVERITY_WARNING,
                                               [USE_POSSIBLE] = SEVERITY_NOTE};
    struct finding *finding = add_finding(
        context, KEY(codes[lack->kind], build->module, lack->what), severities[lack->use],
        "%s finds no %s%s", build_name(context->arena, build), lack->what,
        lack->feature ? RULE_TEXT(context, ", so %s will fail", lack->feature) : "");
    finding->package = build;
    finding->rests_on_recipe = true;
    finding->is_about_feature = lack->feature;
    add_evidence(context, finding, "%s", lack->evidence);
    const char *cuda =
        RULE_TEXT(context, "%s", version_cut(process_cuda(context->process), 2).text);
    struct fix fix =
        CURE(context, lack->cure, "link", lack->name, "package", lack->name, "file", "libcuda.so.1",
             "version", lack->name, "cuda", cuda, "digits", text_squeeze(context->arena, cuda));
    if (lack->requirement)
        fix.wanted = (struct wanted_package){WANTED_DEPENDENCY, .owner = &build->owner,
                                             .package = lack->requirement};
    add_fix(context, finding, fix);
}

static void judge_taken_cuda(struct rule_context *context, const struct build *build)
{
    struct finding *finding = NULL;
    VEC_EACH (library, context->process->libraries) {
        struct version cuda =
            library_is_loaded(library) && (identity_is(&library->identity, "nvrtc") ||
                                           identity_is(&library->identity, "cudart"))
                ? library->version
                : library_cuda(library);
        if (library->build != build || !library->by_dlopen || library->identity.cudnn_part ||
            !version_differs(version_cut(cuda, 1), build->cuda) ||
            has_fault_about(context, library->name))
            continue;
        if (!finding) {
            finding = add_finding(
                context, KEY("framework-mismatch", build->module, "libraries"), SEVERITY_WARNING,
                "%s is built for CUDA %s, and takes libraries of CUDA %d",
                build_name(context->arena, build), build->cuda.text, cuda.part[0]);
            add_evidence(context, finding,
                         "it opens the first libraries that it finds, of whichever CUDA");
            add_fix(context, finding, advise_dropping(context, library));
            add_fix(context, finding,
                    CURE(context, "same-cuda-libraries", "have_cuda", version_cut(cuda, 1).text,
                         "cuda", version_cut(build->cuda, 1).text));
        }
        add_library_evidence(context, finding, library);
    }
}

void judge_framework_demands(struct rule_context *context)
{
    VEC_EACH (build, context->process->builds) {
        VEC_EACH (floor, build->floors)
            judge_floor(context, build, floor);
        VEC_EACH (lack, build->lacks)
            report_lack(context, build, lack);
        if (build->takes_any_cuda)
            judge_taken_cuda(context, build);
        if (!build->needs_call)
            continue;
        struct finding *finding =
            add_finding(context, KEY("library-missing", build->module, build->needs_call),
                        SEVERITY_WARNING, "%s finds its CUDA libraries only after `%s`",
                        build_name(context->arena, build), build->needs_call);
        add_evidence(
            context, finding,
            "they are in the `nvidia` wheels%s, which it does not search by itself; without that "
            "call it runs on the CPU",
            context->host->kind == HOST_WINDOWS ? " or PyTorch's folder" : "");
        add_fix(context, finding, CURE(context, "make-call", "call", build->needs_call));
    }
}

// Beside a framework that does use the GPU, one that does not is more likely a choice, or only
// another package's dependency.
static enum severity cpu_only_severity(const struct rule_context *context,
                                       const struct build *build, bool beside_cuda)
{
    // A list of packages does not say which of them the program uses.
    if (!context->host->gpus.count || context->process->is_logged)
        return SEVERITY_NOTE;
    if (!beside_cuda || build->overwrote)
        return SEVERITY_ERROR;
    return build->cpu_is_usual ? SEVERITY_NOTE : SEVERITY_WARNING;
}

void judge_cpu_only(struct rule_context *context, bool beside_cuda)
{
    VEC_EACH (build, context->process->builds) {
        if (!build->is_cpu_only)
            continue;
        struct finding *finding = add_finding(context, KEY("cpu-only-build", build->module, NULL),
                                              cpu_only_severity(context, build, beside_cuda),
                                              "%s is built without CUDA, so it cannot use the GPU",
                                              build_name(context->arena, build));
        add_evidence(context, finding,
                     "`%s` will never use an NVIDIA GPU, whatever else is installed",
                     build->folder ? build->folder : build->module);
        finding->package = build;
        struct fix fix = CURE(context, build->cuda_cure ? build->cuda_cure : "cuda-build",
                              "speaker", build->title);
        if (build->overwrote) {
            add_evidence(context, finding, "`%s` was installed over `%s`, into the same folder",
                         build->is_general ? build->owner.package : build->module,
                         build->overwrote);
            fix = CURE(context, "keep-gpu-twin", "package", build->overwrote);
        }
        add_fix(context, finding, advise_another_build(build, fix));
    }
}

static bool is_fault_of(const struct rule_context *context, const struct finding *finding,
                        const struct build *build)
{
    VEC_EACH (library, context->process->libraries) {
        if (library->build == build && !identity_is(&library->identity, "driver") &&
            finding_is_about(finding, library->name))
            return true;
    }
    return finding->package == build;
}

static bool has_only_optional_kernels(const struct process *process, const struct build *build)
{
    bool has_optional = false;
    VEC_EACH (kernels, process->kernels) {
        if (kernels->build == build && !kernels->is_optional)
            return false;
        has_optional |= kernels->build == build;
    }
    return has_optional && build->loads_nothing_surely;
}

void soften_dispensable(struct rule_context *context)
{
    VEC_EACH (build, context->process->builds) {
        VEC_EACH (finding, context->findings) {
            if (!is_fault(*finding) || (*finding)->is_about_feature ||
                (*finding)->package != build || text_starts_with((*finding)->key.code, "driver-") ||
                !has_only_optional_kernels(context->process, build))
                continue;
            (*finding)->severity = SEVERITY_NOTE;
            add_evidence(context, *finding,
                         "that matters only if the program comes to use that part of `%s`",
                         build->module);
        }
        VEC_EACH (finding, context->findings) {
            if (!build->survives_failure || (*finding)->severity != SEVERITY_ERROR ||
                (*finding)->is_about_feature || !is_fault_of(context, *finding, build))
                continue;
            (*finding)->severity = SEVERITY_WARNING;
            add_evidence(context, *finding, "`import %s` goes on, without its GPU code",
                         build->module);
        }
    }
}

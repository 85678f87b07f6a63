// Packages that are compiled against PyTorch: is it this PyTorch?
#include "base/demangle.h"
#include "knowledge/libraries.h"
#include "rules/advice.h"
#include "rules/rules.h"

static const char *torch_name(const struct rule_context *context, const struct build *torch)
{
    return torch->release ? build_name(context->arena, torch) : "the installed one";
}

static const char *lacked_library(const struct process *process, const struct extension *extension)
{
    VEC_EACH (library, process->libraries) {
        bool is_torchs = library_name_starts(library->name, "libtorch.") ||
                         library_name_starts(library->name, "libtorch_") ||
                         library_name_starts(library->name, "libc10");
        if (library->status == LOAD_MISSING && is_torchs &&
            text_list_has(extension->binaries, library->needed_by))
            return library->name;
    }
    return NULL;
}

static const struct symbol_fault *lacked_symbol(const struct process *process,
                                                const struct extension *extension)
{
    VEC_EACH (fault, process->symbol_faults) {
        bool is_torchs =
            text_starts_with(fault->symbol, "_Z") || text_contains(fault->symbol, "torch_");
        // On Windows each import names its DLL.
        bool is_from_torch = fault->provider
                                 ? fault->symbol && fault->provider->system == SYSTEM_WINDOWS &&
                                       text_contains(fault->provider->path, "/torch/lib/")
                                 : is_torchs;
        if (is_from_torch && text_list_has(extension->binaries, fault->user))
            return fault;
    }
    return NULL;
}

static bool is_lacked_cuda(const struct library *library, const struct build *build)
{
    return library->build == build && library->status == LOAD_MISSING &&
           library->identity.component && library->when == LOAD_AT_START;
}

static struct finding *judge_cuda(struct rule_context *context, const struct build *build,
                                  const struct build *torch)
{
    int parts = build->extension.cuda_parts;
    bool lacks_runtime = false;
    VEC_EACH (library, context->process->libraries)
        lacks_runtime |= is_lacked_cuda(library, build);
    bool differs = version_differs(version_cut(build->cuda, parts ? parts : 1), torch->cuda) ||
                   (torch->is_cpu_only && version_known(build->cuda));
    if (!differs || !(lacks_runtime || (parts && !torch->is_cpu_only)))
        return NULL;
    struct finding *finding = add_finding(
        context, KEY("framework-mismatch", build->module, torch->cuda.text), SEVERITY_ERROR,
        "%s is built for CUDA %s, but %s is built %s%s", build_name(context->arena, build),
        build->cuda.text, build_name(context->arena, torch),
        torch->is_cpu_only ? "without CUDA" : "for CUDA ", torch->cuda.text);
    VEC_EACH (library, context->process->libraries) {
        if (is_lacked_cuda(library, build))
            add_evidence(context, finding, "`%s` needs `%s`, which is not found",
                         library->needed_by, library->name);
    }
    if (!lacks_runtime)
        add_evidence(context, finding, "its import compares the two, and refuses another %s",
                     parts == 1 ? "major version" : "release");
    return finding;
}

static struct finding *judge_abi(struct rule_context *context, const struct build *build,
                                 const struct build *torch)
{
    const struct extension *extension = &build->extension;
    const struct symbol_fault *fault = lacked_symbol(context->process, extension);
    const char *library = lacked_library(context->process, extension);
    bool is_pinned_elsewhere = version_differs(version_cut(extension->torch, 2), torch->version);
    if (!fault && !library && !is_pinned_elsewhere)
        return NULL;
    bool is_abi = fault && extension->has_other_abi;
    struct finding *finding = add_finding(
        context, KEY("extension-abi", build->module, torch->release),
        fault || library ? SEVERITY_ERROR : SEVERITY_WARNING, "%s is built for another %s than %s",
        build_name(context->arena, build), is_abi && !is_pinned_elsewhere ? "C++ ABI" : "PyTorch",
        torch_name(context, torch));
    if (library)
        add_evidence(context, finding, "it needs `%s`, which this PyTorch does not have", library);
    else if (fault)
        add_evidence(context, finding, "`%s` needs `%s`, which this PyTorch does not have",
                     fault->user, demangle(context->arena, fault->symbol));
    if (fault && !library)
        add_detail(context, finding, "the loader calls that `%s`", fault->symbol);
    if (is_abi)
        add_evidence(context, finding,
                     "the two were compiled with different values of _GLIBCXX_USE_CXX11_ABI");
    if (is_pinned_elsewhere)
        add_evidence(context, finding, "it requires torch %s", extension->torch.text);
    return finding;
}

void judge_extensions(struct rule_context *context)
{
    const struct build *torch = process_build(context->process, "torch");
    VEC_EACH (build, context->process->builds) {
        if (!torch || torch > build || !build->extension.binaries.count)
            continue;
        struct finding *finding = judge_cuda(context, build, torch);
        finding = finding ? finding : judge_abi(context, build, torch);
        if (!finding)
            continue;
        finding->package = build;
        // Where only its metadata objects, whatever else it lacks is another matter.
        VEC_EACH (path, build->extension.binaries) {
            if (finding->severity == SEVERITY_ERROR)
                add_subject(context, finding, *path);
        }
        add_fix(
            context, finding,
            advise_another_build(
                build, CURE(context, "extension-for-torch", "package", build->module, "torch_name",
                            torch->release ? build_name(context->arena, torch) : NULL)));
    }
}

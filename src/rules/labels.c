// Labels that the loaded bytes contradict, and messages that mean nothing. Both send people after
// the wrong file.
#include "base/path.h"
#include "rules/advice.h"
#include "rules/rules.h"

static void note_mxnet_advisory(struct rule_context *context, const struct build *build)
{
    if (!text_equal(build->module, "mxnet") ||
        !version_at_least(build->version, version_parse("1.6")) ||
        !version_below(build->cuda,
                       version_parse(context->host->kind == HOST_WINDOWS ? "9.2" : "10.0")) ||
        text_equal(process_variable(context, "MXNET_CUDA_LIB_CHECKING"), "0"))
        return;
    struct finding *finding =
        add_finding(context, KEY("harmless-message", build->module, "cuda"), SEVERITY_NOTE,
                    "MXNet will advise an upgrade of CUDA, and go on");
    add_evidence(context, finding,
                 "that is about the CUDA it was built against, %s, and not about the one installed",
                 build->cuda.text);
    add_fix(context, finding,
            advise_variable(
                context, CURE_TEXT(context, "silence-mxnet", "variable", "MXNET_CUDA_LIB_CHECKING"),
                "MXNET_CUDA_LIB_CHECKING", "0"));
}

// Advice from the web leads people to copy Linux's cuDNN onto a Mac.
void judge_foreign_copies(struct rule_context *context)
{
    struct finding *finding = NULL;
    VEC_EACH (library, context->process->libraries) {
        VEC_EACH (copy, library->copies) {
            if (library->system != SYSTEM_MACOS || !copy->is_foreign ||
                !text_contains(path_name(copy->path), ".so"))
                continue;
            if (!finding)
                finding =
                    add_finding(context, KEY("wrong-platform", copy->folder, NULL), SEVERITY_NOTE,
                                "`%s` holds libraries for Linux", copy->folder);
            add_evidence(context, finding, "`%s` can never load here, and does no harm",
                         copy->path);
        }
    }
    if (finding)
        add_fix(context, finding, CURE(context, "delete-foreign"));
}

void judge_labels(struct rule_context *context)
{
    VEC_EACH (build, context->process->builds)
        note_mxnet_advisory(context, build);
    cudnn_list cudnns = loaded_cudnns(context);
    VEC_EACH (label, context->process->labels) {
        const struct library *library = label->library;
        VEC_EACH (cudnn, cudnns) {
            if (cudnn->front == label->library && label->library->identity.only_soname)
                library = cudnn->core;
        }
        if ((library->version_from != VERSION_FROM_BYTES &&
             library->version_from != VERSION_FROM_LOG) ||
            !version_differs(label->says, library->version))
            continue;
        struct finding *finding =
            add_finding(context, KEY("misleading-label", label->what, library->version.text),
                        SEVERITY_NOTE, "%s says %s, but %s is what loads", label->what,
                        label->says.text, library_title(context->arena, library));
        add_evidence(context, finding, "%s says %s, and that is what counts",
                     library->path ? RULE_TEXT(context, "the code in `%s`", library->path)
                                   : "the log",
                     library->version.text);
    }
}

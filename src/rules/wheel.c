// A wheel that pip would not install, or would install with another framework.
#include "rules/rules.h"

void judge_wheel(struct rule_context *context, const struct wheel *wheel)
{
    if (!wheel->refusal)
        return;
    struct finding *finding = add_finding(
        context,
        KEY(wheel->needs_newer_libc ? "libc-too-old" : "wrong-platform", wheel->name, NULL),
        wheel->suits_another_python ? SEVERITY_WARNING : SEVERITY_ERROR,
        "pip will refuse to install `%s`", wheel->name);
    add_evidence(context, finding, "%s", wheel->refusal);
    add_fix(context, finding,
            CURE(context, wheel->suits_another_python ? "wheel-for-python" : "wheel-for-system"));
}

void soften_replaced(struct rule_context *context)
{
    VEC_EACH (finding, context->findings) {
        if (!context->process->replaced_by || (*finding)->severity != SEVERITY_ERROR ||
            text_equal((*finding)->key.code, "wrong-platform") || (*finding)->is_about_absence)
            continue;
        (*finding)->severity = SEVERITY_WARNING;
        add_evidence(context, *finding,
                     "that is with --no-deps; otherwise pip would first install `%s`",
                     context->process->replaced_by);
    }
}

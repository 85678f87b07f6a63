// A recipe that was not read from the installed release may be wrong about what loads, so it can
// make the verdict `unknown`, and never `broken`.
#include "rules/rules.h"

static bool is_about_loading(const struct finding *finding)
{
    const char *code = finding->key.code;
    return text_starts_with(code, "cudnn-") || text_equal(code, "library-missing") ||
           text_equal(code, "symbol-missing") || text_equal(code, "framework-mismatch");
}

// Recipes steer the search for NVIDIA's libraries alone. Any other is the loader's business.
static const struct build *unsure_package(const struct rule_context *context,
                                          const struct finding *finding)
{
    const struct build *package = finding->package;
    if (finding->rests_on_recipe && package &&
        (package->is_presumed || package->is_newer_than_known))
        return package;
    VEC_EACH (library, context->process->libraries) {
        const struct build *build = library->build;
        if (build && library->identity.component && !library->is_observed &&
            is_about_loading(finding) && finding_is_about(finding, library->name) &&
            (build->is_presumed || (build->is_newer_than_known && finding->rests_on_recipe)))
            return build;
    }
    return NULL;
}

void withhold_presumed(struct rule_context *context)
{
    VEC_EACH (finding, context->findings) {
        const struct build *build = is_fault(*finding) ? unsure_package(context, *finding) : NULL;
        if (!build)
            continue;
        (*finding)->severity = SEVERITY_NOTE;
        add_evidence(context, *finding, "that holds only if %s loads as the releases before it do",
                     build_name(context->arena, build));
        add_vital_doubt(
            context, build->title,
            RULE_TEXT(context,
                      "this release may load in a way that cudawhy does not know; if not, %s",
                      (*finding)->message));
    }
}

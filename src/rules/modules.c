// Modules that cannot be imported at all: they are not installed, or their files are gone.
#include "rules/advice.h"
#include "rules/rules.h"

static void report_emptied(struct rule_context *context, const struct build *build)
{
    struct finding *finding =
        add_finding(context, KEY("package-damaged", build->owner.package, NULL), SEVERITY_ERROR,
                    "`%s` counts as installed, but has lost its files", build->owner.package);
    add_evidence(context, finding, "`%s` has lost its `__init__.py`, so `import %s` is of no use",
                 build->folder, build->module);
    add_evidence(
        context, finding,
        "uninstalling a package does that to any other that has the same files, as its builds "
        "for the CPU and for each CUDA do");
    finding->package = build;
    add_fix(context, finding,
            fix_wanting(CURE(context, "reinstall-package", "package", build->owner.package),
                        (struct wanted_package){WANTED_REINSTALL, .owner = &build->owner}));
}

// All that one script or package lacks is one finding, since one install was left out.
static void report_absent(struct rule_context *context, const struct absent_module *first)
{
    struct arena *arena = context->arena;
    text_list others = {0};
    text_list requirements = {0};
    VEC_EACH (module, context->process->absent_modules) {
        if (!text_equal(module->by, first->by) || module->is_sure != first->is_sure)
            continue;
        if (module < first)
            return;
        if (module > first)
            text_list_add_once(arena, &others, module->name);
        if (module->requirement)
            text_list_add_once(arena, &requirements, module->requirement);
    }
    struct finding *finding =
        add_finding(context, KEY("module-missing", first->name, NULL),
                    first->is_sure ? SEVERITY_ERROR : SEVERITY_WARNING,
                    "`%s` imports `%s`, which is not installed", first->by, first->name);
    add_evidence(context, finding, "it is started with `%s`, and stops with ModuleNotFoundError%s",
                 context->process->program,
                 first->is_sure ? "" : ", unless PYTHONPATH leads to that module");
    if (others.count)
        add_evidence(context, finding, "it also lacks `%s`", text_join(arena, others, "`, `"));
    // A command that supplied only some of them would leave the import failing.
    if (requirements.count > others.count)
        add_fix(
            context, finding,
            fix_wanting(
                CURE(context, "install-needed", "package", text_join(arena, requirements, "`, `")),
                (struct wanted_package){WANTED_DEPENDENCY, .owner = &first->owner,
                                        .package = text_join(arena, requirements, "\n")}));
    else
        add_fix(context, finding,
                CURE(context, first->is_sure ? "install-module" : "find-own-module", "module",
                     first->name));
}

void judge_modules(struct rule_context *context)
{
    VEC_EACH (build, context->process->builds) {
        if (build->is_emptied)
            report_emptied(context, build);
    }
    VEC_EACH (module, context->process->absent_modules)
        report_absent(context, module);
}

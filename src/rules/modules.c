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

static void report_absent(struct rule_context *context, const struct absent_module *module)
{
    struct finding *finding =
        add_finding(context, KEY("module-missing", module->name, NULL),
                    module->is_sure ? SEVERITY_ERROR : SEVERITY_WARNING,
                    "`%s` imports `%s`, which is not installed", module->by, module->name);
    add_evidence(context, finding, "it is started with `%s`, and stops with ModuleNotFoundError%s",
                 context->process->program,
                 module->is_sure ? "" : ", unless PYTHONPATH leads to that module");
    add_fix(context, finding,
            module->requirement
                ? fix_wanting(CURE(context, "install-needed", "package", module->requirement),
                              (struct wanted_package){WANTED_DEPENDENCY, .owner = &module->owner,
                                                      .package = module->requirement})
                : CURE(context, module->is_sure ? "install-module" : "find-own-module", "module",
                       module->name));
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

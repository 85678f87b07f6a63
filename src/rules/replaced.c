// A running process keeps the library that it mapped, whatever has happened to the file since.
#include "base/path.h"
#include "rules/rules.h"

void judge_replaced_files(struct rule_context *context)
{
    for (int is_cuda = 1; is_cuda >= 0; is_cuda--) {
        struct finding *finding = NULL;
        VEC_EACH (library, context->process->libraries) {
            if (!library->is_replaced || (library->identity.component != NULL) != is_cuda)
                continue;
            if (!finding)
                finding =
                    add_finding(context, KEY("library-replaced", library->path, NULL),
                                is_cuda ? SEVERITY_WARNING : SEVERITY_NOTE,
                                "`%s` has been replaced or deleted since the process loaded it",
                                path_name(library->name));
            add_subject(context, finding, library->name);
            add_evidence(context, finding, "the process runs the old `%s`, which cannot be read",
                         library->path);
        }
        if (finding)
            add_fix(context, finding, CURE(context, "restart-process"));
    }
}

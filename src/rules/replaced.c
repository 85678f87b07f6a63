// A running process keeps the library that it mapped, whatever has happened to the file since.
#include "base/path.h"
#include "rules/rules.h"

void judge_replaced_files(struct trial *trial)
{
    for (int is_cuda = 1; is_cuda >= 0; is_cuda--) {
        struct finding *finding = NULL;
        VEC_EACH (library, trial->process->libraries) {
            if (!library->is_replaced || (library->identity.component != NULL) != is_cuda)
                continue;
            if (!finding)
                finding = trial_report(
                    trial, "library-replaced", is_cuda ? SEVERITY_WARNING : SEVERITY_NOTE,
                    "`%s` has been replaced or deleted since the process loaded it",
                    path_name(library->name));
            trial_blame(trial, finding, library->name);
            trial_note(trial, finding, "the process runs the old `%s`, which cannot be read",
                       library->path);
        }
        if (finding)
            trial_advise(
                trial, finding,
                (struct fix){.summary = "restart it, so that all it loads is of one release",
                             .then = "restart"});
    }
}

// Labels that the loaded bytes contradict. They send people after the wrong file.
#include "rules/rules.h"

void judge_labels(struct trial *trial)
{
    cudnn_list cudnns = loaded_cudnns(trial);
    VEC_EACH (label, trial->process->labels) {
        const struct library *library = label->library;
        VEC_EACH (cudnn, cudnns) {
            if (cudnn->front == label->library && label->library->identity.only_soname)
                library = cudnn->core;
        }
        if (library->version_from != VERSION_FROM_BYTES ||
            !version_differs(label->says, library->version))
            continue;
        struct finding *finding = trial_report(
            trial, "misleading-label", SEVERITY_NOTE, "%s says %s, but %s is what loads",
            label->what, label->says.text, library_title(trial->arena, library));
        trial_note(trial, finding,
                   "the code in `%s` says %s; a label has no part in what the loader takes",
                   library->path, library->version.text);
    }
}

// The whole answer: diagnose() is a pure function of a world and a question.
#pragma once

#include "base/shell.h"
#include "examine/examine.h"
#include "log/names.h"
#include "rules/outcome.h"

// The results for the processes with one id, before their findings are merged with those of others.
struct share {
    VEC(struct outcome *) outcomes;
    finding_list findings;
};

struct diagnosis {
    struct examination examination;
    enum verdict verdict;
    struct version driver; // the machine's own, whichever copy a process loads
    struct version driver_cuda;
    outcome_list outcomes; // one for each process
    finding_list findings; // root cause first
    VEC(const struct copy *) unused;
    doubt_list unchecked;
    struct logged_names logged_names;
    struct map shares; // see diagnosis_share()
    enum shell shell;  // that the fixes' commands are for
};

// Returns NULL, or one line that says why the target cannot be examined.
const char *diagnose(const struct world *world, const struct question *question,
                     struct diagnosis *diagnosis);
// As diagnose() left it; NULL if no process has that id.
const struct share *diagnosis_share(const struct diagnosis *diagnosis, const char *process);
// Whether it has an error or a warning.
bool diagnosis_has_faults(const struct diagnosis *diagnosis);
// Returns the doubt that makes the verdict `unknown`, or NULL if there is no doubt at all.
const struct doubt *diagnosis_main_doubt(const struct diagnosis *diagnosis);
// Of its errors and warnings, each once, root cause first.
text_list diagnosis_codes(struct arena *arena, const struct diagnosis *diagnosis);

// From the findings of each process to those of the whole target: one cause is one finding.
#pragma once

#include "rules/outcome.h"

// Returns them with the root cause first. Of findings that share a key, the most severe is kept,
// and is given the others as its `duplicates` and their processes in its `affects`.
finding_list merge_findings(struct arena *arena, outcome_list outcomes);

// The body of one finding in a text report: why it holds, what it affects, and what to do.
#pragma once

#include "diagnose/diagnosis.h"
#include "report/terminal.h"

// How much of each kind is shown. A short report lowers these until it fits its lines.
struct detail {
    size_t quotes;
    size_t reasons;
    size_t fixes;
    size_t notes;
    size_t doubts;
};

// `shown_fixes` holds the fixes that earlier findings have shown, which are not repeated.
void text_print_finding(struct terminal *terminal, const struct diagnosis *diagnosis,
                        const struct finding *finding, struct detail detail,
                        struct map *shown_fixes);

// Exit statuses, failures, and the terminal that reports go to.
#pragma once

#include "cli/options.h"
#include "diagnose/diagnosis.h"
#include "report/terminal.h"

enum exit_status { EXIT_SOUND = 0, EXIT_BROKEN = 1, EXIT_FAILED = 2, EXIT_NOT_JUDGED = 3 };

enum exit_status fail(struct arena *arena, const struct options *options, const char *message);
// Also takes on the user's LC_CTYPE, so call it when the work is done.
struct terminal terminal_on(FILE *out, const struct world *world, const struct options *options);
enum exit_status status_of(enum verdict verdict, bool has_warning, const struct options *options);
// Prints the report, and returns the status for its verdict.
enum exit_status tell_diagnosis(const struct world *world, const struct options *options,
                                struct diagnosis *diagnosis, FILE *out);

// `explain`, and the reading of --log.
#pragma once

#include "cli/output.h"
#include "diagnose/diagnosis.h"

enum exit_status explain(struct arena *arena, const struct options *options);
// `name` is a file, or `-`. Returns NULL, or one line that says why it cannot be read.
const char *explain_file(struct arena *arena, const char *name, const struct host *assumed,
                         struct diagnosis *diagnosis);

// The `diff` command: what differs between two machines or targets that matters for CUDA.
#pragma once

#include "cli/output.h"

enum exit_status tell_differences(struct arena *arena, const struct options *options, FILE *out);

// From a stream of any length to what it says (docs/logs.md).
#pragma once

#include "log/log_facts.h"

#include <stdio.h>

// Returns NULL, or what is wrong with the log, to follow its name.
const char *read_log(struct arena *arena, FILE *stream, struct log_facts *log);

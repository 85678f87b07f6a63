// Finds the requirements between GPU packages that the installed versions do not meet.
#pragma once

#include "model/process.h"
#include "python/python.h"

// Gives the process those that concern a package which it loads. With `is_whole_environment`, a
// package that it does not load may be the one that the user runs, so its requirements count too.
void find_unmet_requirements(const struct world *world, const struct python *python,
                             bool is_whole_environment, struct process *process);

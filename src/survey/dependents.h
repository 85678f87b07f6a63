// The installed packages that need a package, and so would go with it or break without it.
#pragma once

#include "process/owners.h"

// Finds the list of a conda record's dependencies.
#define CONDA_DEPENDS "(\"depends\":\\s*\\[(?:\\s*\"[^\"]*\",?)*+\\s*\\])"

// `path` is a file of the package. Returns false if they cannot be known.
bool find_dependents(const struct world *world, const struct owner *owner, const char *path,
                     text_list *dependents);

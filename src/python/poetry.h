// Where Poetry keeps a project's environment when that is not in the project (poetry/utils/env).
#pragma once

#include "world/world.h"

// The environment's prefix, or NULL.
const char *poetry_environment(const struct world *world, const char *project);

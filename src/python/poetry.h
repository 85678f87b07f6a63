// Where Poetry keeps a project's environment when that is not in the project (poetry/utils/env).
#pragma once

#include "world/world.h"

// The line of its configuration that sets a folder, for a key that takes the place of %s.
#define POETRY_FOLDER_SETTING "^%s\\h*=\\h*[\"'](/[^\"'\\n]*)"

// The environment's prefix, or NULL.
const char *poetry_environment(const struct world *world, const char *project);

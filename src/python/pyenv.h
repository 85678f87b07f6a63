// pyenv's shims: scripts that start the command of whichever version is selected.
#pragma once

#include "loader/load_map.h"

// The pyenv root that the script at `path` is a shim of, or NULL.
const char *pyenv_root_of_shim(const struct world *world, const char *path);
// What the shim would start (pyenv-which), or NULL if no selected version has the command.
const char *pyenv_which(const struct world *world, const char *root, const char *command,
                        doubt_list *doubts);

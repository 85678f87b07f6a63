// What `conda activate` does to the variables (conda/activate.py).
#pragma once

#include "world/world.h"

// The world's variables after activating `prefix`. Of activation scripts, which are arbitrary
// shell, only `export` lines at the margin with nothing but variables in them are followed.
struct environment conda_activate(const struct world *world, const char *prefix);
// The folders of DLLs and programs in an environment on Windows, apart from the prefix itself.
text_list conda_windows_folders(struct arena *arena, const char *prefix);
// The plain assignments of an activation script, as NAME=VALUE with their quotes.
text_list conda_exports(struct arena *arena, const char *script);

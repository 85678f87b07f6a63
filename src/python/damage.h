// Files of an installed package that are gone, cut short or unreadable.
#pragma once

#include "python/binaries.h"

// What is wrong with the binary, in words that follow its name; NULL if nothing is.
const char *package_binary_damage(const struct world *world, const struct package *package,
                                  const struct package_binary *file);
// Adds a vital doubt for each of the package's damaged binaries.
void doubt_damaged_binaries(const struct world *world, const struct package *package,
                            doubt_list *doubts);
// The same for the `__init__.py` and `version.py` in the folder, against what RECORD says of them.
void doubt_damaged_scripts(const struct world *world, const struct packages *packages,
                           const char *folder, doubt_list *doubts);

// What a package needs only once one of its features is used (data/features.tsv).
#pragma once

#include "frameworks/framework.h"

// Whether the table has a feature of this package.
bool package_has_features(const char *package);
// Whether a feature's check, and not the package's import, answers for this binary.
bool feature_covers(const char *package, const char *path);
// Adds what the features of the import's package lack.
void check_features(const struct import *import);

// What a package needs only once one of its features is used (data/features.tsv).
#pragma once

#include "frameworks/framework.h"

// Whether the table has a feature of this package.
bool package_has_features(const char *package);
// The row that says when the framework is used on the GPU at all, or NULL.
const struct features_row *gpu_feature_of(const char *module);
// Whether a feature's check, and not the package's import, answers for this binary.
bool feature_covers(const char *package, const char *path);
// Adds what the features of the import's package lack.
void check_features(const struct import *import);

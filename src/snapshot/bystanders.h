// The environments that a snapshot has only searched for NVIDIA's libraries. What else is installed
// in them has no part in the answer, and is private.
#pragma once

#include "diagnose/diagnosis.h"

struct bystanders {
    const struct world *world;
    struct map own;     // the target's environments and sites
    const char *folder; // the target, if it is no Python; may be NULL
    struct map lenders; // the folders of other packages, whose libraries the answer names
};

struct bystanders bystanders_of(const struct world *world, const struct diagnosis *diagnosis);
// Whether only those of the folder's names may be stored that were asked for. `of_parent` is the
// answer for the folder above it.
bool bystanders_hold_folder(const struct bystanders *bystanders, const char *folder,
                            bool of_parent);
// Whether the path lies in a package of theirs that must not be stored at all.
bool bystanders_hold_package(const struct bystanders *bystanders, const char *path);

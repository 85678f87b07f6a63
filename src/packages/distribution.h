// Installed Python packages, and which of them require which.
#pragma once

#include "base/map.h"
#include "packages/marker.h"
#include "packages/requirement.h"

// A requirement that may apply here, with the package that declares it.
struct demand {
    const struct distribution *by;
    struct requirement requirement;
    // Otherwise its marker depends on something unknown.
    bool is_certain;
};

typedef VEC(struct demand) demand_list;

struct distribution {
    // This is its normal name.
    const char *name;
    // The version is whole, as in "2.5.1rc1+cu124".
    const char *version;
    // Its dist-info or egg-info folder.
    const char *info;
    requirement_list requirements;
    // What the others require of it. distributions_link() fills this in.
    demand_list demands;
};

struct distributions {
    VEC(struct distribution *) list;
    struct map by_name;
    // These include the demands on packages that are not installed.
    demand_list demands;
};

// Reads the name and the version from the name of a dist-info or egg-info folder. For any other
// path, the result's name is NULL.
struct distribution distribution_at(struct arena *arena, const char *info);
// Of two distributions with one name, the first counts.
void distributions_add(struct arena *arena, struct distributions *all, struct distribution one);
// Works out which requirements apply. An extra counts once another package asks for it, as PyTorch
// does for those of cuda-toolkit.
void distributions_link(struct arena *arena, struct distributions *all,
                        struct marker_setting setting);
// Returns the package that a reader knows the demand by. cuda-toolkit only passes pins on.
const struct distribution *demand_author(const struct demand *demand);

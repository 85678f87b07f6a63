// What pip or uv has installed in a Python, and what each of those requires.
#pragma once

#include "packages/marker.h"
#include "packages/requirement.h"
#include "python/python.h"

struct demand {
    const struct distribution *by;
    struct requirement requirement;
};

struct distribution {
    const char *name; // its normal one
    const char *version;
    const char *info;           // its dist-info or egg-info folder
    VEC(struct demand) demands; // on it; filled in by distributions_read_demands()
};

struct distributions {
    VEC(struct distribution *) list;
    struct map by_name;
    VEC(struct demand) demands; // all that may hold here, also those on what is not installed
};

// `python` may be NULL.
struct marker_setting marker_setting_of(const struct world *world, const struct python *python);
// Of two with one name, that in the earlier site counts. This opens no file.
struct distributions distributions_in(const struct world *world, text_list sites);
// Reads each one's metadata. Returns false if some could not be read.
bool distributions_read_demands(const struct world *world, const struct python *python,
                                struct distributions *distributions);

// What one file really is.
#pragma once

#include "world/world.h"

struct inspection {
    // The path as the user named it.
    const char *path;
    const char *resolved;
    const struct executable *header;
    // The version in the resource of a Windows file.
    struct version file_version;
    // A universal file has more than one.
    text_list processors;
    struct identity identity;
    struct static_cudart static_cudart;
    struct version built_against_cudnn;
    text_list sass;
    text_list ptx;
    struct version ptx_isa;
    bool device_code_is_damaged;
    bool device_code_is_packed;
};

// Returns NULL, or one line that says why the file cannot be read.
const char *inspect_file(const struct world *world, const char *path,
                         struct inspection *inspection);

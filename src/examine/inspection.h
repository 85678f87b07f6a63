// What one file really is.
#pragma once

#include "world/world.h"

struct inspection {
    const char *path; // as it was named
    const char *resolved;
    const struct executable *header;
    struct version file_version; // of a Windows file
    text_list processors;        // more than one in a universal file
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

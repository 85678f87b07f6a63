// What the files behind general_import() share.
#pragma once

#include "frameworks/general.h"

typedef VEC(struct package_binary) binary_list;

// What the trace shows of a package's binaries that use CUDA, the largest first.
struct traced {
    binary_list sure;
    binary_list possible;
    // The paths of both, and of those that are too many to open.
    struct map named;
    bool has_extension;
    // Its code surely opens something by hand.
    bool opens;
    // Whatever it loads, it loads under `try`.
    bool is_caught;
};

// main_binary.c
// The binary, if it uses CUDA or is compiled against PyTorch, and is not one of NVIDIA's; or NULL.
struct binary *telling_binary(const struct world *world, const char *path);
// Says so if keep_largest() would leave some out.
void doubt_if_too_many(const struct import *import, binary_list binaries);
void keep_largest(binary_list *binaries);
bool is_for_this_python(const struct import *import, const char *path);
bool is_extension_module(struct arena *arena, const char *path);
binary_list choose_binaries(const struct import *import, const struct package *package);
bool open_damaged_main(const struct import *import, const struct package *package);
void open_one_of(const struct import *import, const struct package *package, binary_list binaries,
                 bool is_caught);
// Opens each as optional.
void open_others(const struct import *import, binary_list binaries);

// traced_binaries.c
struct traced read_trace(const struct import *import, const struct package *package);
bool open_traced(const struct import *import, const struct package *package, struct traced traced);

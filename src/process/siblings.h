// Some of NVIDIA's files hold no version, and ask a file beside them: libcublas asks cuBLASLt, and
// cuDNN's front asks its core part.
#pragma once

#include "world/world.h"

// Unknown if the file at `path` has no such sibling.
struct version sibling_version(const struct world *world, const char *path,
                               const struct identity *identity);
// That of the file itself, or NULL.
const struct identity *sibling_identity(const struct world *world, const char *path,
                                        const struct identity *identity);

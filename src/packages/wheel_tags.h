// What a wheel's name and metadata say of where it can be installed (PEP 425 and PEP 600).
#pragma once

#include "base/system.h"
#include "base/text.h"
#include "base/version.h"

struct wheel_platform {
    enum system system;
    // On Linux this is "x86_64" or the like. It is NULL if it is not known.
    const char *machine;
    struct version glibc;
};

struct wheel_python {
    const char *executable;
    // This is "3.11", or "3.13t" for a free-threaded build.
    const char *version;
};

// Each of these returns why pip would refuse the wheel, or NULL. `name` is that of its file.
const char *wheel_platform_refusal(struct arena *arena, const char *name,
                                   struct wheel_platform platform, bool *needs_libc);
const char *wheel_python_refusal(struct arena *arena, const char *name, struct wheel_python python);
const char *wheel_release_refusal(struct arena *arena, const char *metadata,
                                  struct wheel_python python);

// The package that a file was installed by.
#pragma once

#include "base/text.h"
#include "base/version.h"

struct owner {
    // This is "pip", "uv", "conda", "dpkg", "rpm" or "nvidia-installer", or NULL if none is known.
    const char *manager;
    const char *package;
    // The conda environment, if conda installed the package.
    const char *prefix;
    struct version version;
    // The version as a wheel writes it, such as "2.5.1+cu124". It is NULL for other packages.
    const char *release;
    // Another installed wheel that lists the same file.
    const char *rival;
    struct version rival_version;
    // The package databases were read, and none of them claims the file.
    bool is_nobody;
};

static inline bool owner_is_wheel(const struct owner *owner)
{
    return text_equal(owner->manager, "pip") || text_equal(owner->manager, "uv");
}

// The condition under which a requirement holds (PEP 508): python_version < "3.12" and so on.
#pragma once

#include "base/system.h"
#include "base/text.h"

struct marker_setting {
    enum system system;
    const char *machine; // "x86_64" or "aarch64"
    const char *python;  // "3.11"; NULL if it is not known
    text_list extras;    // that have been asked for, by their normal names
};

// True also where that hangs on something unknown, and for a marker that is NULL or malformed.
bool marker_may_hold(const char *marker, const struct marker_setting *setting);

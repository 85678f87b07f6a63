// A wheel that a world holds as if it were installed.
#pragma once

#include "base/text.h"

struct wheel {
    const char *name;
    // Its files lie here: among the Python's packages, or else at the wheel's own path.
    const char *folder;
    // This is NULL if no Python takes the wheel, which is then judged as a folder.
    const char *python;
    // The names that it has in `folder`.
    text_list tops;
    // Its files that pip would put under the prefix, and not in `folder`.
    text_list data;
    // Its requirements that are not installed, as its metadata writes them.
    text_list pending;
    // A sentence for each GPU package that pip would replace to meet those.
    text_list replacing;

    // Why pip would refuse it; NULL if it would not.
    const char *refusal;
    bool needs_newer_libc;
    bool suits_another_python;
};

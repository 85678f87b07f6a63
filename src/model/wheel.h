// A wheel that a world holds as if it were installed.
#pragma once

#include "base/text.h"

struct wheel {
    const char *name;
    const char *folder;  // where its files lie: among the Python's packages, or at its own path
    const char *python;  // NULL if no Python takes it, so that it is judged as a folder
    text_list tops;      // its names in `folder`
    text_list data;      // its files that pip would put under the prefix, and not there
    text_list pending;   // what it requires and is not installed, as its metadata says it
    text_list replacing; // in words, each GPU package that pip would replace for those

    // Why pip would refuse it; NULL if it would not.
    const char *refusal;
    bool needs_newer_libc;
    bool suits_another_python;
};

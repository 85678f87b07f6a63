// Where NVIDIA's files are usually installed on each system.
#pragma once

#include "world/world.h"

// Each is a list of patterns for tree_glob(), separated by spaces; `?` stands for a space in a
// name.
struct layout {
    const char *toolkits;        // from the root
    const char *system_folders;  // from the root
    const char *usual_libraries; // from the root: folders in which a wanted copy may lie
    const char *environments;    // from the root
    const char *at_home;         // environments in a user's folder
    const char *in_prefix;       // of a toolkit or environment: all folders with NVIDIA's files
    const char *libraries;       // those of them with libraries
    const char *runtimes;        // from a toolkit: libcudart
    const char *sites;           // from an environment
    const char *in_site;
    const char *wheels;       // those of them with libraries that another package may use
    const char *interpreters; // from an environment
};

const struct layout *layout_of(const struct world *world);
text_list layout_find(const struct world *world, const char *root, const char *patterns);

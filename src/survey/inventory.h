// What is installed where, what it really is, who put it there, and whether it is used.
#pragma once

#include "diagnose/diagnosis.h"
#include "survey/places.h"

struct item {
    const char *path;      // symlinks resolved, unless it is a link that dangles
    const char *component; // also "nvcc", "cuda-header" and "cudnn-header"
    const char *title;
    struct version version;
    bool is_part; // of cuDNN
    bool is_stub;
    bool is_compat;
    uint64_t size;
    struct owner owner;
    text_list removal;     // the words of the command; empty unless nothing is known to need it
    text_list required_by; // the packages that need its owner
    text_list used_by;     // the ids of processes
    const char *flag;    // "dangling-link", "wrong-platform", "damaged", "misleading-label" or NULL
    const char *problem; // the same in words
};

struct installation {
    const char *root;
    const char *kind;
    VEC(struct item) items;
};

struct inventory {
    VEC(struct installation) installations; // those that hold something
    const struct examination *user;         // what "in use" refers to
    doubt_list unchecked;
};

// Returns NULL, or one line that says why it cannot be taken.
const char *find_installed(const struct world *world, text_list named, struct progress *progress,
                           struct inventory *inventory);
// The same, and also what is in use and what can be removed.
const char *take_inventory(const struct world *world, text_list named, struct progress *progress,
                           struct inventory *inventory);

// A Jupyter kernel.json: which interpreter it starts, and with which variables
// (jupyter_client's manager.py and provisioner_base.py).
#pragma once

#include "loader/load_map.h"

struct kernel {
    const char *command;
    // The letters of Python's options.
    const char *flags;
    // This is the kernel's `env` over the world's variables, which stand for the server's.
    struct environment environment;
};

// Returns NULL, or one line that says what is wrong with the file.
const char *kernel_read(const struct world *world, const char *path, struct kernel *kernel,
                        doubt_list *doubts);
// The kernel.json of that name, where Jupyter looks (jupyter_core's paths.py); or NULL. The server
// is taken to run in `prefix` or else by `python`, each of which may be NULL.
const char *kernel_find(const struct world *world, const char *name, const char *prefix,
                        const char *python);

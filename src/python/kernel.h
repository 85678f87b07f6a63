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

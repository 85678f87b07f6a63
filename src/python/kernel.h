// A Jupyter kernel.json: which interpreter it starts, and with which variables
// (jupyter_client's manager.py and provisioner_base.py).
#pragma once

#include "loader/load_map.h"

struct kernel {
    const char *command;
    const char *flags;              // the letters of Python's options
    struct environment environment; // the server's, which is taken to be the world's, and `env`
};

// Returns NULL, or one line that says what is wrong with the file.
const char *kernel_read(const struct world *world, const char *path, struct kernel *kernel,
                        doubt_list *doubts);

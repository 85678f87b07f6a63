// A Jupyter notebook (nbformat 4): its code, and the kernel that runs it.
#pragma once

#include "world/world.h"

struct notebook {
    // Its cells as one script, without IPython's magics and shell commands.
    const char *code;
    // The name of its kernel, or NULL.
    const char *kernel;
    // Why it cannot be examined, in words that follow its name; or NULL.
    const char *problem;
};

struct notebook notebook_read(struct tree *tree, struct arena *arena, const char *path);

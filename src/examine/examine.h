// From a world and a target to the facts of each process.
#pragma once

#include "model/examination.h"
#include "world/world.h"

struct question {
    const char *target;            // NULL for this shell's Python and the machine itself
    text_list imports;             // Python modules for one process; empty for each framework alone
    observation_list observations; // real processes, in place of a target
    variable_change_list changes;  // made last, so that they override a kernel's own variables
    text_list dll_folders;         // that a Python on Windows adds before its imports
    struct sought sought;
    bool is_build;   // whether compiling has to work too
    bool is_host;    // the driver and the GPUs alone, in place of a target
    bool is_what_if; // leaves out the notes on compiling and on other starts
};

// Returns NULL, or one line that says why the target cannot be examined.
const char *examine(const struct world *world, const struct question *question,
                    struct examination *examination);

// The file that `-o` names. It takes its place only when it is whole, and never that of an input.
#pragma once

#include "cli/options.h"

#include <stdio.h>

struct draft {
    FILE *out;
    const char *name;
    const char *final_path;
    const char *temporary; // NULL where the output is written as it comes, as to a pipe
};

// All of these return NULL, or one line that says what is wrong.
// Refuses an output that is one of the files which the command line names.
const char *output_clash(struct arena *arena, const struct options *options);
// The same for the files that have been read in the world, such as a program found on PATH.
const char *output_clash_in(const struct world *world, const struct options *options);

// NULL and "-" are stdout.
const char *draft_start(struct arena *arena, const char *name, struct draft *draft);
const char *draft_finish(struct arena *arena, struct draft *draft);
void draft_abandon(struct draft *draft);
// For platform_settle(). Returns false, with errno set, on failure.
bool draft_copy(FILE *draft, FILE *to);

// A real process: the simulation is steered by the files that it was seen to map and the names that
// it was seen to miss, so that the same rules judge what really happened.
#pragma once

#include "process/simulation.h"

// Whether the program's path no longer leads to the program that ran.
bool observed_program_is_gone(const struct world *world, const struct observation *observation);
// For the search hook. Keeps the prediction in the request.
void observed_revise(const struct simulation *simulation, struct request *request);
// Makes the loads that were seen and that nothing foresaw.
void observed_load_rest(struct simulation *simulation);
// After describe_process(): marks the libraries that were seen, and lists the differences.
void observed_describe(struct simulation *simulation);

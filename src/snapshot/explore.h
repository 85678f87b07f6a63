// Asks of a world what a person may later ask of its snapshot, so that the tree has the answers.
#pragma once

#include "diagnose/diagnosis.h"
#include "survey/places.h"

// `diagnosis` is that of the question, in the world as it is.
void explore(const struct world *world, const struct question *question,
             const struct diagnosis *diagnosis, struct progress *progress);

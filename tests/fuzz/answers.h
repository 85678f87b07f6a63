// What the command line does with a world, but with every form of report, and all discarded. What
// a parser lets through has to be safe for the layers above it too.
#pragma once

#include "call.h"
#include "fleet/fleet.h"

extern struct progress silent_progress;

// Answers the call's command: check, why, needs, list, diff or snapshot.
void answer(const struct world *world, const struct call *call);
void report_diagnosis(const struct world *world, struct diagnosis *diagnosis);
void report_fleet(struct fleet *fleet);

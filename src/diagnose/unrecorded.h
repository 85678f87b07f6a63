// What a snapshot was asked and does not record is not examined, and never absent. Nor is
// anything concluded from a file that has had a read error.
#pragma once

#include "diagnose/diagnosis.h"

// Names the tree's read errors, and its gaps from the one numbered `first` on.
void doubt_gaps(const struct world *world, size_t first, doubt_list *doubts);
// Also withdraws the verdict, if they may have changed it.
void judge_gaps(const struct world *world, size_t first, struct diagnosis *diagnosis);

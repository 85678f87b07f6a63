// Who owns an installed file, and the command with which that owner would remove it.
#pragma once

#include "survey/inventory.h"

void find_owner_and_removal(const struct world *world, const char *root, struct item *item);

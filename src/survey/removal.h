// Who has installed a file, and the command that takes it away where that does no harm.
#pragma once

#include "survey/inventory.h"

// `root` is the installation that holds the item.
void find_item_owner(const struct world *world, const char *root, struct item *item);
// Comes after the items' use is known.
void find_removals(const struct world *world, struct installation *installation);

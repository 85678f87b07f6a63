// Changes that might fix a finding, beyond those that its rule suggests.
#pragma once

#include "rules/context.h"
#include "world/world.h"

// The finding's own candidates and the further ones, the least change first and each change once.
fix_list candidates_for(const struct world *world, const struct rule_context *context,
                        const struct finding *finding);
// No root before root, and then the least change. Fixes in words alone come last.
void rank_fixes(fix_list fixes);

// From the rules' candidates to fixes that have been tried, ranked and written as commands.
#pragma once

#include "diagnose/diagnosis.h"

// Rewrites the fixes of every finding in `diagnosis`, which is that of this world and question.
void find_fixes(const struct world *world, const struct question *question,
                struct diagnosis *diagnosis);
// Spells them for the user's shell and for LC_CTYPE, and says how to make them last.
void write_commands(const struct world *world, struct diagnosis *diagnosis);

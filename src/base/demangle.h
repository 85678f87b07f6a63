// C++ symbol names as people write them.
#pragma once

#include "base/text.h"

// Any other name is returned as it is.
const char *demangle(struct arena *arena, const char *symbol);

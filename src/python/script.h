// The GPU packages that a script's own lines import. Its modules are not followed.
#pragma once

#include "base/text.h"

struct script_imports {
    text_list certain;  // at the top level, so that the script cannot run without them
    text_list possible; // in a function or a branch, or after the script has changed sys.path
};

// An import under `try`, `with suppress` or `if TYPE_CHECKING` is in neither list. `text` may be
// NULL.
struct script_imports script_read_imports(struct arena *arena, const char *text);

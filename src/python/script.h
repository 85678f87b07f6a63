// The GPU packages that a script's own lines import. Its modules are not followed.
#pragma once

#include "base/text.h"

struct script_imports {
    // These are imported at the top level, so the script cannot run without them.
    text_list certain;
    // These are imported in a function or a branch, or after the script has changed sys.path.
    text_list possible;
};

// An import under `try`, `with suppress` or `if TYPE_CHECKING` is in neither list. `text` may be
// NULL.
struct script_imports script_read_imports(struct arena *arena, const char *text);

// Symbols that a package's binary takes from no library that it names. Its Python code may load
// their library first, for the whole process.
#pragma once

#include "frameworks/framework.h"

// Loads, as that code is taken to, each installed library that defines a symbol which the binary
// lacks. Returns a symbol that nothing installed defines, or NULL.
const char *load_definers(const struct import *import, const char *path);
// Whether a script at the package's top changes how symbols are bound, and so may supply any.
bool package_may_supply_symbols(const struct import *import);

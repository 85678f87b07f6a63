// The imports and exports of a PE file. An export is looked up as the loader does it, so a DLL's
// megabytes of names are never read whole.
#pragma once

#include "formats/pe.h"

struct pe_import {
    const char *name; // NULL for an import by number
    uint16_t number;  // that ordinal, or else the place at which the name is expected
};

typedef VEC(struct pe_import) pe_import_list;

// One list for each of the file's needs. A table that is damaged ends its list.
const pe_import_list *pe_read_imports(struct arena *arena, const struct pe *pe);
// Whether those lists were cut at the limit.
bool pe_imports_are_cut(const struct pe *pe, const pe_import_list *lists);

bool pe_satisfies(const struct pe *pe, const struct pe_import *import);
bool pe_find_export(const struct pe *pe, const char *name, struct symbol_place *found);

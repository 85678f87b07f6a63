// Access to the tables under data/, which the build compiles in. Every cell is text.
#pragma once

#include "tables.h"

#include <stdbool.h>

#define FOR_EACH_ROW(row, table) \
    for (const struct table##_row *row = table##_rows; row->source; row++)

// False for a cell that its row marks as unconfirmed or inferred: it may not make an error alone.
bool table_confirms(const char *source, const char *column);
// False for "-" (none) and "?" (not known).
bool table_has(const char *cell);

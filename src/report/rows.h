// The table rows that the text reports share: a mark, a title, a version, a place and a remark.
#pragma once

#include "report/terminal.h"

enum { TITLE_COLUMN = 4, VERSION_COLUMN = 18, PLACE_COLUMN = 30, ROUTE_COLUMN = 66 };

enum mark { MARK_GOOD, MARK_UNKNOWN, MARK_WARNING, MARK_BAD, MARK_NONE };

// `route` may be NULL, which leaves its room to `place`.
void print_row(struct terminal *terminal, enum mark mark, const char *title, const char *version,
               const char *place, const char *route);
// A wrapped paragraph that starts at `column`.
void print_at(struct terminal *terminal, int column, enum colour colour, const char *text);
const char *from_home(const struct terminal *terminal, const char *path);
// What lies inside a Python's packages is named from there.
const char *short_folder(const struct terminal *terminal, const char *folder);
// Shortens each path in backticks in that way, unless the report is verbose.
const char *with_short_paths(const struct terminal *terminal, const char *text);

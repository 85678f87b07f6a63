// Paths as text. Nothing here simplifies `..`: only the file system knows where it leads.
#pragma once

#include "base/text.h"

// An absolute `name` replaces `folder`; an empty one leaves it.
const char *path_join(struct arena *arena, const char *folder, const char *name);
// "/" for a name at the root, "." for a bare name.
const char *path_parent(struct arena *arena, const char *path);
const char *path_name(const char *path);
bool path_is_under(const char *path, const char *folder);

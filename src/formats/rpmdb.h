// rpm's database in SQLite's form, which it has had since rpm 4.16 (lib/backend/sqlite.c).
#pragma once

#include "base/map.h"
#include "formats/bytes.h"

// With a package's name after it, the key of those that need it, which have commas between them.
#define RPMDB_USERS_OF "users of "

enum { RPMDB_MAX_BYTES = 512 << 20 };

// Maps each path that a package may hold to its name, for the files whose names match one of
// NVIDIA's. Returns whether the database could be read.
bool rpmdb_read(struct arena *arena, struct source *source, struct map *packages);

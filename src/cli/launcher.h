// What a program that starts cudawhy has changed of the user's variables.
#pragma once

#include "base/arena.h"

// uvx puts cudawhy's own environment first on PATH, where its Python would pass for the user's.
void launcher_restore_path(struct arena *arena);

// For the targets of the three kinds of binary.
#pragma once

#include "fuzz.h"
#include "world/world.h"

// Inspects the bytes as a file of that name, and asks what is asked of binaries of any system.
// NULL if they are a file of another system, which has a target of its own.
struct binary *exercise_binary(struct arena *arena, enum system system, const char *name,
                               struct cursor bytes);

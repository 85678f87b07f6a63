// What a wheel's name and metadata say of where it can be installed (PEP 425, PEP 600, PEP 508).
#pragma once

#include "python/python.h"

// These give NULL where pip would take it. `name` is that of the wheel's file.
const char *wheel_platform_refusal(const struct world *world, const char *name, bool *needs_libc);
const char *wheel_python_refusal(struct arena *arena, const char *name,
                                 const struct python *python);
const char *wheel_release_refusal(struct arena *arena, const char *metadata,
                                  const struct python *python);
// Fills in what the wheel requires and the Python, which may be NULL, does not have.
void wheel_read_requirements(const struct world *world, const struct python *python,
                             const char *metadata, struct wheel *wheel);

// Characters as the locale shows them.
#pragma once

#include <stddef.h>

struct glyph {
    size_t bytes;
    int columns; // negative if it must not reach a terminal
};

struct glyph glyph_at(const char *text);

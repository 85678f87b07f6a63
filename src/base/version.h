// Dotted versions, as exact as they are known. A zeroed one is unknown.
#pragma once

#include <stdbool.h>

enum { VERSION_MAX_PARTS = 4 };

struct version {
    int count; // parts that are known; the others read as 0
    int part[VERSION_MAX_PARTS];
    char text[40]; // keeps leading zeros, as in 535.183.01
};

// Reads the digits and dots that `text` starts with. NULL, "-" and "?" give unknown.
struct version version_parse(const char *text);
// Negative parts are left out: (12, 4, -1) is "12.4".
struct version version_make(int major, int minor, int patch);
// The first `count` parts.
struct version version_cut(struct version version, int count);

bool version_known(struct version version);

// Comparisons look only at the parts that both sides know, so "535" is not below "535.54".
// All three are false if either side is unknown.
bool version_below(struct version left, struct version right);
bool version_at_least(struct version left, struct version right);
bool version_differs(struct version left, struct version right);

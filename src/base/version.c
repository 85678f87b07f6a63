#include "base/version.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { MAX_DIGITS = 9 };

struct version version_parse(const char *text)
{
    struct version version = {0};
    for (const char *next = text; next && version.count < VERSION_MAX_PARTS; next++) {
        size_t digits = 0;
        uint64_t number = 0;
        for (; digits <= MAX_DIGITS && next[digits] >= '0' && next[digits] <= '9'; digits++)
            number = 10 * number + (next[digits] - '0');
        if (digits == 0 || digits > MAX_DIGITS)
            break;
        version.part[version.count++] = (int)number;
        next += digits;
        memcpy(version.text, text, next - text);
        if (*next != '.')
            break;
    }
    return version;
}

struct version version_make(int major, int minor, int patch)
{
    char text[40];
    snprintf(text, sizeof(text), "%d.%d.%d", major, minor, patch);
    return version_parse(text);
}

struct version version_cut(struct version version, int count)
{
    for (char *dot = strchr(version.text, '.'); dot; dot = strchr(dot + 1, '.')) {
        if (--count == 0) {
            *dot = '\0';
            break;
        }
    }
    return version_parse(version.text);
}

bool version_known(struct version version)
{
    return version.count > 0;
}

static int compare(const struct version *left, const struct version *right)
{
    for (int i = 0; i < left->count && i < right->count; i++) {
        if (left->part[i] != right->part[i])
            return left->part[i] < right->part[i] ? -1 : 1;
    }
    return 0;
}

bool version_below(struct version left, struct version right)
{
    return compare(&left, &right) < 0;
}

bool version_at_least(struct version left, struct version right)
{
    return left.count && right.count && compare(&left, &right) >= 0;
}

bool version_differs(struct version left, struct version right)
{
    return compare(&left, &right) != 0;
}

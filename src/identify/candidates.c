#include "identify/candidates.h"

enum { MAX_MAJOR = 40 };

static struct version plausible(uint64_t major, int minor, int patch)
{
    return major >= 1 && major <= MAX_MAJOR ? version_make((int)major, minor, patch)
                                            : (struct version){0};
}

struct version number_as_cuda(uint64_t number)
{
    bool fits = number >= 4000 && number % 10 == 0 && number % 1000 < 100;
    return plausible(fits ? number / 1000 : 0, (int)(number % 1000 / 10), -1);
}

struct version number_as_narrow(uint64_t number)
{
    return plausible(number / 1000, (int)(number % 1000 / 100), (int)(number % 100));
}

struct version number_as_wide(uint64_t number)
{
    return plausible(number / 10000, (int)(number % 10000 / 100), (int)(number % 100));
}

struct version number_as_packed(uint64_t number)
{
    return plausible(number >> 16, (int)(number >> 8 & 0xff), (int)(number & 0xff));
}

void candidates_add(struct candidates *candidates, struct version version)
{
    if (!version_known(version) || version_differs(version, candidates->expected))
        return;
    candidates->contested |= version_differs(version, candidates->found);
    candidates->found = version;
}

void candidates_add_all(struct candidates *candidates, constant_list constants,
                        number_decoder *decode)
{
    VEC_EACH (constant, constants)
        candidates_add(candidates, decode(constant->value));
}

struct version candidates_winner(const struct candidates *candidates)
{
    return candidates->contested ? (struct version){0} : candidates->found;
}

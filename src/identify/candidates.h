// NVIDIA's ways of packing a version into one number, and a vote among the numbers that a piece of
// code holds: one plausible version is an answer, two are none.
#pragma once

#include "base/version.h"
#include "identify/machine_code.h"

// Each gives unknown for a number that cannot be such a version.
struct version number_as_cuda(uint64_t number);   // 12040 is 12.4
struct version number_as_narrow(uint64_t number); // 7102 is 7.1.2
struct version number_as_wide(uint64_t number);   // 91002 is 9.10.2
struct version number_as_packed(uint64_t number); // 0x090a02 is 9.10.2

typedef struct version number_decoder(uint64_t number);

struct candidates {
    struct version expected; // a candidate must agree with it, as far as it is known
    struct version found;
    bool contested;
};

void candidates_add(struct candidates *candidates, struct version version);
void candidates_add_all(struct candidates *candidates, constant_list constants,
                        number_decoder *decode);
struct version candidates_winner(const struct candidates *candidates);

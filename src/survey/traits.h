// What one side of a `diff` has, in the terms by which two are compared.
#pragma once

#include "diagnose/diagnosis.h"

// In the order in which they most often make the difference.
enum trait_kind {
    TRAIT_SYSTEM,
    TRAIT_VARIABLE,
    TRAIT_DRIVER,
    TRAIT_GPU,
    TRAIT_FRAMEWORK,
    TRAIT_DEVICE_CODE,
    TRAIT_LIBRARY,
    TRAIT_PYTHON,
    TRAIT_FINDING,
};

struct trait {
    enum trait_kind kind;
    const char *what;
    text_list values;   // sorted
    text_list places;   // where they come from, which is shown and not compared
    text_list subjects; // by which findings name it
    bool is_minor;      // it matters only where a finding is about it
};

typedef VEC(struct trait *) trait_list;

trait_list traits_of(const struct world *world, const struct diagnosis *diagnosis);

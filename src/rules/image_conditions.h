// The conditions that an image sets in NVIDIA_REQUIRE_*, as libnvidia-container's src/cli/dsl.c
// evaluates them.
#pragma once

#include "rules/context.h"

enum answer { ANSWER_NO, ANSWER_OPEN, ANSWER_YES };

// Open where it hangs on something that is not known, such as the GPU's brand.
enum answer image_condition_holds(const struct rule_context *context, const char *requirement);
// The runtime stops at the first alternative that holds, so only the first is sure to be read.
bool image_condition_is_valid(struct arena *arena, const char *requirement);

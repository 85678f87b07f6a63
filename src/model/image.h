// The folders and variables by which NVIDIA's container runtimes set up an image.
#pragma once

#include "model/environment.h"

#define COMPAT_FOLDER "/usr/local/cuda/compat"
#define GKE_FOLDER "/usr/local/nvidia/lib64"

// Returns the words of a value of NVIDIA_DRIVER_CAPABILITIES.
text_list capabilities_in(struct arena *arena, const char *list);
// An image from before NVIDIA_REQUIRE_CUDA existed gets defaults of its own.
bool image_is_legacy(struct environment environment);

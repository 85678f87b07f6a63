// An application's folder: which of its binaries use CUDA and stand alone, and what it can supply.
#pragma once

#include "process/simulation.h"

// By its needs, its device code or a linked-in runtime; NVIDIA's own libraries count too.
bool binary_uses_cuda(struct arena *arena, struct binary *binary);
// The same for paths that differ only in the CUDA or GPU that they are for: cuda_v12/ and
// cuda_v13/, libx_cu118.so and libx_cu121.so. NULL for a path that names neither.
const char *back_end_family(struct arena *arena, const char *path);

void app_folder_offer(const struct world *world, struct app_folder *app, const char *path);
// The paths at which the folder has a library of that name, or NULL.
const text_list *app_folder_offers(const struct world *world, const struct app_folder *app,
                                   const char *name);

// Stores the paths of the binaries that are each a process. Returns NULL, or one line that names a
// limit.
const char *app_folder_read(const struct world *world, const char *path, struct app_folder *app,
                            text_list *programs, doubt_list *doubts);

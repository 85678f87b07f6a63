// An application's folder: which of its binaries use CUDA and stand alone, and what it can supply.
#pragma once

#include "stack/simulation.h"

enum { APP_FOLDER_MAX_ENTRIES = 500000 };

// Stores the paths of the binaries that are each a process. Returns false past the limit.
bool app_folder_read(const struct world *world, const char *path, struct app_folder *app,
                     text_list *programs, doubt_list *doubts);

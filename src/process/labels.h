// The file names, headers and variables from which people read a library's version.
#pragma once

#include "process/simulation.h"

void read_labels(struct simulation *simulation);
// The version that cudnn.h or cudnn_version.h defines; unknown if the file does not.
struct version cudnn_header_version(const struct world *world, const char *path);

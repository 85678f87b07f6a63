// Where a search's outcome is replaced: a driver that is assumed or that the tree cannot show, a
// library that only the application's own folder has, and whatever a real process was seen to do.
#pragma once

#include "process/simulation.h"

struct search_hook substitutes_hook(const struct simulation *simulation);
// Whether a driver package, or a container runtime, would put its libraries at `path`.
bool is_in_system_folder(const struct loader *loader, const char *path);
void request_leave_without_file(struct request *request, enum load_status status);

// The search for one name (_dl_map_object and open_path in glibc's elf/dl-load.c).
#pragma once

#include "loader/glibc.h"

// Fills in the request's attempts and outcome. It loads nothing.
void search_for(struct loader *loader, struct request *request);
// Why the loader would pass over or refuse the file at `path`; NULL if it would load it.
const char *search_objection(const struct loader *loader, const char *path);

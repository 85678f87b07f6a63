// A world in one JSON document, on which the same questions can be asked anywhere
// (docs/snapshots.md).
#pragma once

#include "examine/examine.h"
#include "survey/places.h"

#include <jansson.h>

enum { SNAPSHOT_MAX_BYTES = 64 << 20 };

struct snapshot {
    struct world world;
    struct question question; // that it was taken for
};

// Returns NULL, or one line that says why the target cannot be examined. The caller frees the
// document.
// The world is left with a tree that holds only what the snapshot has asked.
const char *snapshot_take(struct world *world, const struct question *question,
                          struct progress *progress, json_t **document, const char **caveat);
// Returns NULL, or what is wrong with the document, to follow its name.
const char *snapshot_open(struct arena *arena, json_t *document, struct snapshot *snapshot);

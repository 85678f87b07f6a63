// A hash table from strings to pointers, in an arena. A zeroed one is empty.
#pragma once

#include "base/text.h"

struct map {
    struct map_slot *slots;
    size_t count;
    size_t capacity;
};

// Returns NULL for a key that was never put.
void *map_get(const struct map *map, const char *key);
// The key is not copied, and must live as long as the map.
void map_put(struct arena *arena, struct map *map, const char *key, void *value);
// As text_list_add_once(), for a list that input can make long. `seen` holds the list's texts.
bool map_add_once(struct arena *arena, struct map *seen, text_list *list, const char *text);
// In no particular order.
text_list map_keys(struct arena *arena, const struct map *map);

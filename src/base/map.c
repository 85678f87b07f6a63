#include "base/map.h"

#include <stdint.h>
#include <string.h>

struct map_slot {
    const char *key;
    void *value;
    uint64_t hash;
};

// Eight bytes at a step, since most keys are long paths.
static uint64_t hash_of(const char *key)
{
    static const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    size_t left = strlen(key);
    uint64_t hash = left;
    for (uint64_t word = 0; left >= sizeof(word); left -= sizeof(word), key += sizeof(word)) {
        memcpy(&word, key, sizeof(word));
        hash = (hash ^ word) * golden_ratio;
        hash ^= hash >> 32;
    }
    for (size_t i = 0; i < left; i++)
        hash ^= (uint64_t)(unsigned char)key[i] << (8 * i + 8);
    hash = (hash ^ hash >> 32) * golden_ratio;
    return (hash ^ hash >> 32) * golden_ratio;
}

static struct map_slot *slot_for(const struct map *map, const char *key, uint64_t hash)
{
    for (size_t probe = hash >> 32;; probe++) {
        struct map_slot *slot = &map->slots[probe & (map->capacity - 1)];
        if (!slot->key || (slot->hash == hash && strcmp(slot->key, key) == 0))
            return slot;
    }
}

static void grow(struct arena *arena, struct map *map)
{
    struct map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 16;
    map->slots = arena_alloc(arena, map->capacity * sizeof(*map->slots));
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].key)
            *slot_for(map, old.slots[i].key, old.slots[i].hash) = old.slots[i];
    }
}

void *map_get(const struct map *map, const char *key)
{
    return map->count ? slot_for(map, key, hash_of(key))->value : NULL;
}

void map_put(struct arena *arena, struct map *map, const char *key, void *value)
{
    if (2 * map->count >= map->capacity)
        grow(arena, map);
    uint64_t hash = hash_of(key);
    struct map_slot *slot = slot_for(map, key, hash);
    map->count += !slot->key;
    *slot = (struct map_slot){key, value, hash};
}

bool map_add_once(struct arena *arena, struct map *seen, text_list *list, const char *text)
{
    if (map_get(seen, text))
        return false;
    map_put(arena, seen, text, (void *)text);
    VEC_PUSH(arena, *list, text);
    return true;
}

text_list map_keys(struct arena *arena, const struct map *map)
{
    text_list keys = {0};
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->slots[i].key)
            VEC_PUSH(arena, keys, map->slots[i].key);
    }
    return keys;
}

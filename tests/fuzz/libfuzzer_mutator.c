// Mutations for the targets whose input is a call. Most leave its first line alone, and where the
// file is JSON most keep it so, since broken JSON tests only jansson.
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed);

// A member of an object, or with no key an item of an array.
struct place {
    json_t *parent;
    const char *key;
    size_t index;
    json_t *value;
};

// Leaves each place that it meets equally likely to be `chosen`.
static void choose(json_t *parent, unsigned *seed, int *seen, struct place *chosen)
{
    void *member = json_object_iter(parent);
    for (size_t i = 0; member || i < json_array_size(parent); i++) {
        struct place place = {parent, json_object_iter_key(member), i,
                              member ? json_object_iter_value(member) : json_array_get(parent, i)};
        if (rand_r(seed) % ++*seen == 0)
            *chosen = place;
        choose(place.value, seed, seen, chosen);
        member = json_object_iter_next(parent, member);
    }
}

static struct place any_place(json_t *document, unsigned *seed)
{
    struct place place = {0};
    choose(document, seed, &(int){0}, &place);
    return place;
}

// NULL where the new text is not UTF-8.
static json_t *changed_value(const json_t *value, unsigned *seed)
{
    static const json_int_t numbers[] = {-1,  0,       1,         2,          3,        7,
                                         255, 1 << 20, INT32_MAX, UINT32_MAX, INT64_MAX};
    if (json_is_boolean(value))
        return json_boolean(json_is_false(value));
    if (json_is_integer(value))
        return json_integer(numbers[rand_r(seed) % (sizeof(numbers) / sizeof(*numbers))]);
    if (!json_is_string(value))
        return json_is_array(value) ? json_array() : json_object();
    char text[4096] = {0};
    strncpy(text, json_string_value(value), sizeof(text) - 1);
    text[LLVMFuzzerMutate((uint8_t *)text, strlen(text), sizeof(text) - 1)] = '\0';
    return json_string(text);
}

// Takes a value out, changes it, replaces it by another, or puts another beside it.
static void change(json_t *document, unsigned *seed)
{
    enum { REMOVE, CHANGE, REPLACE, ADD, KINDS };
    int kind = rand_r(seed) % KINDS;
    struct place to = any_place(document, seed);
    struct place from = any_place(document, seed);
    if (kind == REMOVE) {
        to.key ? json_object_del(to.parent, to.key) : json_array_remove(to.parent, to.index);
        return;
    }
    json_t *value = kind == CHANGE ? changed_value(to.value, seed) : json_deep_copy(from.value);
    if (to.key)
        json_object_set_new(to.parent, kind == ADD && from.key ? from.key : to.key, value);
    else if (kind == ADD)
        json_array_insert_new(to.parent, to.index, value);
    else
        json_array_set_new(to.parent, to.index, value);
}

// Returns 0 if the bytes are not JSON.
static size_t mutate_json(uint8_t *bytes, size_t size, size_t room, unsigned *seed)
{
    json_t *document = json_loadb((const char *)bytes, size, 0, NULL);
    for (int changes = 1 + rand_r(seed) % 3; document && changes; changes--)
        change(document, seed);
    size_t needed = document ? json_dumpb(document, NULL, 0, JSON_COMPACT) : 0;
    size = needed && needed <= room ? json_dumpb(document, (char *)bytes, room, JSON_COMPACT) : 0;
    json_decref(document);
    return size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed)
{
    const uint8_t *line_end = memchr(bytes, '\n', size);
    size_t head = line_end ? (size_t)(line_end - bytes) + 1 : 0;
    if (head >= room || rand_r(&seed) % 10 == 0)
        return LLVMFuzzerMutate(bytes, size, room);
    size_t body =
        rand_r(&seed) % 8 ? mutate_json(bytes + head, size - head, room - head, &seed) : 0;
    return head + (body ? body : LLVMFuzzerMutate(bytes + head, size - head, room - head));
}

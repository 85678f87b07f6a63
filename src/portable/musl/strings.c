// The string functions that a check spends its time in, sixteen bytes at a step; musl's take one or
// eight, and make a check of PyTorch a fifth slower, and one of vLLM by half. A step may read past
// a string's end, but never into another page.
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef __x86_64__
#include <emmintrin.h>
#else
#include <arm_neon.h>
#endif

enum { STEP = 16, PAGE_BYTES = 4096 };

typedef char lanes __attribute__((vector_size(STEP), aligned(1), may_alias));
// BITS bits for each lane, the first lane lowest.
typedef uint64_t lane_set;

#ifdef __x86_64__
enum { BITS = 1 };

static inline lane_set set_of(lanes truths)
{
    return (unsigned)_mm_movemask_epi8((__m128i)truths);
}
#else
enum { BITS = 4 };

static inline lane_set set_of(lanes truths)
{
    lane_set all = vget_lane_u64(vreinterpret_u64_u8(vshrn_n_u16((uint16x8_t)truths, 4)), 0);
    return all & 0x1111111111111111;
}
#endif

static inline lanes load(const void *at)
{
    return *(const lanes *)at;
}

static inline size_t first_of(lane_set set)
{
    return (size_t)__builtin_ctzll(set) / BITS;
}

static inline bool crosses_page(const char *at)
{
    return (uintptr_t)at % PAGE_BYTES > PAGE_BYTES - STEP;
}

// The offset of the first byte that is `one` or `other`. If none is before `limit`, at least that.
static inline size_t offset_of(const char *text, char one, char other, size_t limit)
{
    size_t before = (uintptr_t)text % STEP;
    lanes step = load(text - before);
    lane_set found = set_of((step == one) | (step == other)) >> (BITS * before);
    if (found)
        return first_of(found);
    for (size_t at = STEP - before; at < limit; at += STEP) {
        step = load(text + at);
        if ((found = set_of((step == one) | (step == other))))
            return at + first_of(found);
    }
    return limit;
}

size_t strlen(const char *text)
{
    return offset_of(text, 0, 0, SIZE_MAX);
}

void *memchr(const void *bytes, int byte, size_t size)
{
    size_t at = size ? offset_of(bytes, (char)byte, (char)byte, size) : 0;
    return at < size ? (char *)bytes + at : NULL;
}

char *strchr(const char *text, int byte)
{
    text += offset_of(text, (char)byte, 0, SIZE_MAX);
    return *text == (char)byte ? (char *)text : NULL;
}

char *strrchr(const char *text, int byte)
{
    size_t end = strlen(text) + 1;
    for (; end >= STEP; end -= STEP) {
        lane_set found = set_of(load(text + end - STEP) == (char)byte);
        if (found)
            return (char *)text + end - STEP + (63 - __builtin_clzll(found)) / BITS;
    }
    while (end--) {
        if (text[end] == (char)byte)
            return (char *)text + end;
    }
    return NULL;
}

static inline int compare(const char *left, const char *right, size_t limit, bool ends_at_nul)
{
    for (size_t at = 0; at < limit;) {
        if (crosses_page(left + at) || crosses_page(right + at)) {
            if (left[at] != right[at] || (ends_at_nul && !left[at]))
                return (unsigned char)left[at] - (unsigned char)right[at];
            at++;
            continue;
        }
        lanes step = load(left + at);
        lane_set stops = set_of(step != load(right + at)) | (ends_at_nul ? set_of(step == 0) : 0);
        at += stops ? first_of(stops) : STEP;
        if (stops && at < limit)
            return (unsigned char)left[at] - (unsigned char)right[at];
    }
    return 0;
}

int strcmp(const char *left, const char *right)
{
    return compare(left, right, SIZE_MAX, true);
}

int strncmp(const char *left, const char *right, size_t size)
{
    return compare(left, right, size, true);
}

int memcmp(const void *left, const void *right, size_t size)
{
    return compare(left, right, size, false);
}

// A place is compared in full only if its first and last bytes fit. Every part that cudawhy looks
// for is short, which bounds the cost of false starts.
void *memmem(const void *bytes, size_t size, const void *part, size_t part_size)
{
    const char *text = bytes;
    if (!part_size || part_size > size)
        return part_size ? NULL : (void *)bytes;
    char first = *(const char *)part;
    char last = ((const char *)part)[part_size - 1];
    size_t places = size - part_size + 1;
    size_t at = 0;
    for (; at + STEP <= places; at += STEP) {
        lane_set fits =
            set_of((load(text + at) == first) & (load(text + at + part_size - 1) == last));
        for (; fits; fits &= fits - 1) {
            if (memcmp(text + at + first_of(fits), part, part_size) == 0)
                return (char *)text + at + first_of(fits);
        }
    }
    for (; at < places; at++) {
        if (text[at] == first && memcmp(text + at, part, part_size) == 0)
            return (char *)text + at;
    }
    return NULL;
}

// In pieces, so that a match near the start of a long text is found without measuring the text.
char *strstr(const char *text, const char *part)
{
    enum { PIECE_BYTES = 1024 };
    size_t part_size = strlen(part);
    for (size_t limit = PIECE_BYTES + part_size;; text += PIECE_BYTES) {
        size_t size = offset_of(text, 0, 0, limit);
        char *found = memmem(text, size < limit ? size : limit, part, part_size);
        if (found || size < limit)
            return found;
    }
}

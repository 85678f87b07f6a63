// What the static builds put in place of musl's functions, against this system's.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#ifdef __x86_64__
#include <emmintrin.h>
#endif

#define strlen our_strlen
#define memchr our_memchr
#define strchr our_strchr
#define strrchr our_strrchr
#define strcmp our_strcmp
#define strncmp our_strncmp
#define memcmp our_memcmp
#define memmem our_memmem
#define strstr our_strstr
#define malloc our_malloc
#define calloc our_calloc
#define realloc our_realloc
#define free our_free
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#include "portable/musl/malloc.c"  // NOLINT(bugprone-suspicious-include)
#include "portable/musl/strings.c" // NOLINT(bugprone-suspicious-include)
#undef strlen
#undef memchr
#undef strchr
#undef strrchr
#undef strcmp
#undef strncmp
#undef memcmp
#undef memmem
#undef strstr

enum { ROUNDS = 50000 };

static size_t below(size_t limit)
{
    static unsigned seed = 1;
    return (size_t)rand_r(&seed) % limit;
}

// A page between two that cannot be read.
static char *guarded_page(void)
{
    char *pages = mmap(NULL, 3 * PAGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(mprotect(pages + PAGE_BYTES, PAGE_BYTES, PROT_READ | PROT_WRITE), 0);
    return pages + PAGE_BYTES;
}

static char letter(void)
{
    return "aaaaab\xe9"[below(7)];
}

static char *random_text(char *page, size_t length)
{
    size_t gap = below(2) * below(40);
    char *text = below(2) ? page + gap : page + PAGE_BYTES - 1 - length - gap;
    for (size_t i = 0; i < length; i++)
        text[i] = letter();
    text[length] = '\0';
    return text;
}

static int sign(int number)
{
    return (number > 0) - (number < 0);
}

static void searches_agree(void **state)
{
    (void)state;
    char *pages[] = {guarded_page(), guarded_page()};
    for (int round = 0; round < ROUNDS; round++) {
        size_t length = below(round % 50 ? 70 : 3000);
        size_t part_size = below(round % 50 ? 6 : 30);
        const char *text = random_text(pages[0], length);
        const char *part = random_text(pages[1], part_size);
        int byte = below(8) ? letter() : 0;
        size_t size = below(length + 2);
        assert_int_equal(our_strlen(text), length);
        assert_ptr_equal(our_memchr(text, byte, size), memchr(text, byte, size));
        assert_ptr_equal(our_strchr(text, byte), strchr(text, byte));
        assert_ptr_equal(our_strrchr(text, byte), strrchr(text, byte));
        assert_ptr_equal(our_strstr(text, part), strstr(text, part));
        assert_ptr_equal(our_memmem(text, size, part, part_size),
                         memmem(text, size, part, part_size));
    }
}

static void comparisons_agree(void **state)
{
    (void)state;
    char *pages[] = {guarded_page(), guarded_page()};
    for (int round = 0; round < ROUNDS; round++) {
        size_t length = below(70);
        const char *left = random_text(pages[0], length);
        char *right = memcpy(random_text(pages[1], length), left, length);
        if (length)
            right[below(length)] = (char)(below(4) ? letter() : 0);
        size_t size = below(length + 2);
        size_t limit = below(2) ? size : SIZE_MAX / 2;
        assert_int_equal(sign(our_strcmp(left, right)), sign(strcmp(left, right)));
        assert_int_equal(sign(our_strncmp(left, right, limit)), sign(strncmp(left, right, limit)));
        assert_int_equal(sign(our_memcmp(left, right, size)), sign(memcmp(left, right, size)));
    }
}

static void assert_filled(const char *bytes, size_t size, size_t value)
{
    assert_true(!size ||
                (bytes && *bytes == (char)value && memcmp(bytes, bytes + 1, size - 1) == 0));
}

static void blocks_are_aligned_apart_and_zeroed(void **state)
{
    (void)state;
    enum { SLOTS = 100 };
    char *blocks[SLOTS] = {0};
    size_t sizes[SLOTS] = {0};
    for (int round = 0; round < ROUNDS; round++) {
        size_t slot = below(SLOTS);
        size_t size = below((size_t)1 << below(19));
        assert_filled(blocks[slot], sizes[slot], slot);
        if (below(2)) {
            blocks[slot] = our_realloc(blocks[slot], size);
            assert_filled(blocks[slot], size < sizes[slot] ? size : sizes[slot], slot);
        } else {
            our_free(blocks[slot]);
            assert_filled(blocks[slot] = our_calloc(size, 1), size, 0);
        }
        assert_int_equal((uintptr_t)blocks[slot] % 16, 0);
        memset(blocks[slot], (int)slot, sizes[slot] = size);
    }
    assert_null(our_calloc(SIZE_MAX / 2, 4));
    assert_null(our_malloc(SIZE_MAX - 8));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(searches_agree),
                                       cmocka_unit_test(comparisons_agree),
                                       cmocka_unit_test(blocks_are_aligned_apart_and_zeroed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

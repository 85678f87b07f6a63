#include "formats/bytes.h"
#include "formats/ldcache.h"
#include "identify/candidates.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { FILE_BYTES = 200000 };

static char file[FILE_BYTES];

static size_t read_file(struct source *source, uint64_t offset, void *buffer, size_t size)
{
    size = size < source->size - offset ? size : source->size - offset;
    memcpy(buffer, file + offset, size);
    return size;
}

static void a_cursor_stays_overrun(void **state)
{
    (void)state;
    struct cursor cursor = cursor_over("\1\2\3", 3);
    assert_int_equal(cursor_u16(&cursor), 0x0201);
    assert_int_equal(cursor_u16(&cursor), 0);
    assert_int_equal(cursor_u8(&cursor), 0);
    assert_true(cursor.overrun);
    assert_null(cursor_string_at(cursor_over("abc", 3), 0));
}

static void a_scan_finds_text_that_straddles_its_chunks(void **state)
{
    (void)state;
    struct source source = {read_file, FILE_BYTES};
    struct arena arena = {0};
    for (size_t at = 65536 - 40; at < 65536 + 4; at++) {
        memset(file, 0, sizeof(file));
        memcpy(file + at, "release x release 12.4", sizeof("release x release 12.4"));
        const char *found = source_number_after(&arena, &source, (struct extent){0, FILE_BYTES},
                                                "release ", at % 2);
        assert_string_equal(found, "12.4");
    }
    assert_false(source_contains(&source, (struct extent){0, 60000}, "release"));
    assert_true(source_load(&arena, &source, (struct extent){UINT64_MAX, 2}).overrun);
    arena_deinit(&arena);
}

static void cache_names_compare_digits_as_numbers(void **state)
{
    (void)state;
    assert_true(ldcache_names_equal("libx.so.01", "libx.so.1"));
    assert_false(ldcache_names_equal("libx.so.101", "libx.so.11"));
    assert_false(ldcache_names_equal("libx.so.1", "libx.so.1.0"));
}

static void two_plausible_versions_are_none(void **state)
{
    (void)state;
    struct candidates versions = {.expected = version_parse("12")};
    candidates_add(&versions, number_as_cuda(12040));
    candidates_add(&versions, number_as_cuda(12041));
    candidates_add(&versions, number_as_cuda(11080));
    assert_string_equal(candidates_winner(&versions).text, "12.4");
    candidates_add(&versions, number_as_cuda(12020));
    assert_false(version_known(candidates_winner(&versions)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cursor_stays_overrun),
        cmocka_unit_test(a_scan_finds_text_that_straddles_its_chunks),
        cmocka_unit_test(cache_names_compare_digits_as_numbers),
        cmocka_unit_test(two_plausible_versions_are_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "base/map.h"
#include "base/path.h"
#include "base/version.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

static void versions_compare_as_numbers_on_the_parts_that_both_know(void **state)
{
    (void)state;
    assert_true(version_below(version_parse("570.26"), version_parse("570.124.06")));
    assert_false(version_differs(version_parse("535"), version_parse("535.183.01")));
    assert_string_equal(version_parse("535.183.01-rc").text, "535.183.01");
    assert_string_equal(version_cut(version_parse("9.10.2.21"), 2).text, "9.10");
    assert_string_equal(version_make(12, 4, -1).text, "12.4");
}

static void an_unknown_version_decides_nothing(void **state)
{
    (void)state;
    const char *const unknown[] = {NULL, "", "?", "-", "99999999999999999999"};
    for (size_t i = 0; i < COUNT_OF(unknown); i++) {
        struct version version = version_parse(unknown[i]);
        assert_false(version_below(version, version_parse("1")));
        assert_false(version_at_least(version, version_parse("1")));
        assert_false(version_differs(version, version_parse("1")));
    }
}

static void splitting_keeps_the_empty_fields_that_mean_the_working_folder(void **state)
{
    (void)state;
    struct arena arena = {0};
    assert_string_equal(text_join(&arena, text_split(&arena, ":a;b:", ":;"), "|"), "|a|b|");
    assert_int_equal(text_split(&arena, "", ":").count, 0);
    assert_string_equal(text_shell_word(&arena, "it's"), "'it'\\''s'");
    arena_deinit(&arena);
}

static void a_path_is_under_a_folder_only_at_a_slash(void **state)
{
    (void)state;
    assert_true(path_is_under("/usr/lib/x", "/usr/lib"));
    assert_true(path_is_under("/usr", "/"));
    assert_false(path_is_under("/usr/lib64/x", "/usr/lib"));
}

static void a_map_keeps_every_key_as_it_grows(void **state)
{
    (void)state;
    struct arena arena = {0};
    struct map map = {0};
    for (int i = 0; i < 1000; i++) {
        char *key = text_format(&arena, "%d", i);
        map_put(&arena, &map, key, key);
    }
    for (int i = 0; i < 1000; i++)
        assert_string_equal(map_get(&map, text_format(&arena, "%d", i)),
                            text_format(&arena, "%d", i));
    assert_null(map_get(&map, "1000"));
    arena_deinit(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(versions_compare_as_numbers_on_the_parts_that_both_know),
        cmocka_unit_test(an_unknown_version_decides_nothing),
        cmocka_unit_test(splitting_keeps_the_empty_fields_that_mean_the_working_folder),
        cmocka_unit_test(a_path_is_under_a_folder_only_at_a_slash),
        cmocka_unit_test(a_map_keeps_every_key_as_it_grows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/hash.h"
#include "base/random.h"
#include "base/text.h"
#include "dimscope/base/memory.h"
#include "dimscope/base/pool.h"

static void assert_spelled(void (*spell)(ds_buffer *, const char *), const char *text, const char *expected)
{
    ds_buffer out = {0};
    spell(&out, text);
    assert_string_equal(ds_buffer_string(&out), expected);
    ds_buffer_free(&out);
}

static void text_stays_text(void **state)
{
    (void)state;
    assert_spelled(ds_text_printable, "caf\xc3\xa9 \x1b[2J \xff", "caf\xc3\xa9 \\x1b[2J \\xff");
    assert_spelled(ds_text_shell_word, "resnet18:3", "resnet18:3");
    assert_spelled(ds_text_shell_word, "", "''");
    assert_spelled(ds_text_shell_word, "$(x) it's", "'$(x) it'\\''s'");
    char name[] = "../a b";
    ds_text_to_name(name);
    assert_null(strpbrk(name, "/ "));
}

static void numbers_are_read_whole_or_not_at_all(void **state)
{
    (void)state;
    static const char *const bad[] = {"", "1x", "nan", "inf", "1,5", "1e999"};
    double number = 0;
    uint64_t count = 0;
    for (size_t i = 0; i < DS_COUNT(bad); i++)
        assert_false(ds_parse_number(bad[i], &number) || ds_parse_count(bad[i], &count));
    assert_false(ds_parse_count("-1", &count) || ds_parse_count("18446744073709551616", &count));
    assert_true(ds_parse_number("-2.5e-1", &number) && number == -0.25);
    assert_true(ds_parse_size("1.5GiB", &count) && count == 3 << 29);
}

/* Stored hashes and seeded results depend on these. The values are those of the algorithms' authors. */
static void hashes_and_random_numbers_are_the_published_ones(void **state)
{
    (void)state;
    assert_int_equal(ds_hash_bytes(0, "", 0), 0x2D06800538D394C2);
    ds_random random = {1234567};
    assert_int_equal(ds_random_next(&random), 6457827717110365317U);
    assert_int_equal(ds_random_next(&random), 3203168211198807973U);
}

static void an_overflowing_allocation_is_an_error(void **state)
{
    (void)state;
    ds_arena arena = {0};
    ds_error err;
    assert_null(ds_new(&arena, double, SIZE_MAX / 4, &err));
    assert_non_null(strstr(err.message, "memory"));
}

static void halve(void *context, size_t index, size_t thread)
{
    (void)thread;
    ((volatile float *)context)[index] /= 2;
}

static void a_pool_runs_each_task_once_and_flushes_denormals(void **state)
{
    (void)state;
    ds_error err;
    ds_pool *pool = ds_pool_new(3, &err);
    float values[1000];
    for (size_t i = 0; i < DS_COUNT(values); i++)
        values[i] = i % 2 ? 6 : 0x1p-126F;
    ds_pool_run(pool, DS_COUNT(values), halve, values);
    for (size_t i = 0; i < DS_COUNT(values); i++)
        assert_true(values[i] == (i % 2 ? 3 : 0));
    ds_pool_free(pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_stays_text),
        cmocka_unit_test(numbers_are_read_whole_or_not_at_all),
        cmocka_unit_test(hashes_and_random_numbers_are_the_published_ones),
        cmocka_unit_test(an_overflowing_allocation_is_an_error),
        cmocka_unit_test(a_pool_runs_each_task_once_and_flushes_denormals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

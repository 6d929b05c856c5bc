#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "base/random.h"
#include "method/describe.h"

/* Columns: one image alone, a constant, all zero, and a large offset with a small pattern. */
static const float w[] = {4, 3, 0, 1000001, 0, 3, 0, 1000003, 0, 3, 0, 1000005, 0, 3, 0, 1000007};

static void columns_at_the_extremes(void **state)
{
    (void)state;
    ds_column_summary summaries[4];
    ds_describe_columns(w, 4, 4, summaries);
    assert_float_equal(summaries[0].sparsity, 1, 1e-7);
    assert_float_equal(summaries[0].mean, 1, 1e-7);
    assert_float_equal(summaries[0].maximum, 4, 1e-7);
    assert_float_equal(summaries[1].sparsity, 0, 1e-7);
    assert_true(summaries[2].dead && isnan(summaries[2].sparsity) && !summaries[1].dead);
    assert_float_equal(summaries[3].deviation, sqrt(5), 1e-6);
}

static void eta2_leaves_out_unlabelled_rows_and_empty_classes(void **state)
{
    (void)state;
    ds_error err;
    float means[3 * 4];
    double eta2[4], chance;
    ds_classes classes = {3, (const int32_t[]){-1, 0, 0, 2}};
    assert_true(ds_describe_classes(w, 4, 4, classes, means, eta2, &err));
    assert_true(isnan(eta2[0]) && isnan(eta2[1]) && isnan(eta2[2]));
    assert_true(fabs(eta2[3] - 6.0 / 8) < 1e-12);
    assert_true(means[3] == 1000004 && means[4 + 3] == 0 && means[8 + 3] == 1000007);
    assert_true(ds_eta2_chance(4, classes, &chance, &err) && chance == 0.5);

    assert_true(
        ds_describe_classes(w, 4, 4, (ds_classes){4, (const int32_t[]){0, 1, 2, 3}}, NULL, eta2, &err));
    assert_true(isnan(eta2[3]));
    assert_true(ds_describe_classes(w, 4, 4, (ds_classes){0}, NULL, eta2, &err));
    assert_true(isnan(eta2[3]));
}

enum { ROWS = 60, WANTED = 8, MOST_CLASSES = 12 };

/* The definition: take the highest row that is still allowed, again and again. */
static size_t pick_greedily(const float *values, const int32_t *of_row, size_t cap, uint32_t *top)
{
    bool taken[ROWS] = {0};
    size_t held[MOST_CLASSES] = {0};
    for (size_t found = 0;; found++) {
        int best = -1;
        for (int row = 0; row < ROWS; row++) {
            bool allowed = !taken[row] && (of_row[row] < 0 || held[of_row[row]] < cap);
            if (allowed && values[row] > (best < 0 ? 0 : values[best]))
                best = row;
        }
        if (best < 0 || found == WANTED)
            return found;
        top[found] = (uint32_t)best;
        taken[best] = true;
        if (of_row[best] >= 0)
            held[of_row[best]]++;
    }
}

static void top_rows_follow_the_definition(void **state)
{
    (void)state;
    ds_random random = ds_random_start(2, 0);
    ds_error err;
    for (uint32_t round = 0; round < 2000; round++) {
        float values[ROWS];
        int32_t of_row[ROWS];
        uint32_t count = 1 + round % MOST_CLASSES, top[WANTED], expected[WANTED];
        double density = ds_random_uniform(&random);
        for (size_t row = 0; row < ROWS; row++) {
            values[row] = ds_random_uniform(&random) < density ? (float)ds_random_below(&random, 20) : 0;
            of_row[row] = ds_random_below(&random, 15) ? (int32_t)ds_random_below(&random, count) : -1;
        }
        size_t found = ds_top_positions(values, ROWS, 1, WANTED, top);
        assert_int_equal(found, pick_greedily(values, of_row, ROWS, expected));
        assert_memory_equal(top, expected, found * sizeof *top);

        size_t cap = 1;
        while (count < WANTED && cap < WANTED && pick_greedily(values, of_row, cap, expected) < WANTED)
            cap++;
        assert_true(
            ds_top_rows_capped(values, ROWS, 1, (ds_classes){count, of_row}, WANTED, top, &found, &err));
        assert_int_equal(found, pick_greedily(values, of_row, cap, expected));
        assert_memory_equal(top, expected, found * sizeof *top);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_at_the_extremes),
        cmocka_unit_test(eta2_leaves_out_unlabelled_rows_and_empty_classes),
        cmocka_unit_test(top_rows_follow_the_definition),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

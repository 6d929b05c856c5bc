#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "base/random.h"
#include "math/assign.h"

enum { MOST = 11 };

/* The best total, by dynamic programming over the subsets of columns. */
static double best_total(size_t rows, size_t columns, const double *scores)
{
    static double best[1 << MOST];
    unsigned subsets = 1U << columns;
    for (unsigned taken = 0; taken < subsets; taken++)
        best[taken] = taken ? -INFINITY : 0;
    for (size_t row = 0; row < rows; row++) {
        for (unsigned taken = subsets - 1; taken > 0; taken--) {
            for (size_t column = 0; column < columns; column++) {
                if (taken >> column & 1)
                    best[taken] =
                        fmax(best[taken], best[taken ^ 1U << column] + scores[row * columns + column]);
            }
        }
    }
    double total = -INFINITY;
    for (unsigned taken = 0; taken < subsets; taken++) {
        if ((size_t)__builtin_popcount(taken) == DS_MIN(rows, columns))
            total = fmax(total, best[taken]);
    }
    return total;
}

static void check_assignment(size_t rows, size_t columns, const double *scores, const int32_t *of_row,
                             const int32_t *of_column)
{
    double total = 0;
    size_t from_rows = 0, from_columns = 0;
    for (size_t row = 0; row < rows; row++) {
        if (of_row[row] < 0)
            continue;
        assert_int_equal(of_column[of_row[row]], row);
        total += scores[row * columns + (size_t)of_row[row]];
        from_rows++;
    }
    for (size_t column = 0; column < columns; column++)
        from_columns += of_column[column] >= 0;
    assert_int_equal(from_rows, DS_MIN(rows, columns));
    assert_int_equal(from_columns, from_rows);
    assert_true(fabs(total - best_total(rows, columns, scores)) < 1e-8);
}

static void every_shape_is_optimal_cold_and_warm(void **state)
{
    (void)state;
    ds_arena arena = {0};
    ds_error err;
    ds_assigner *assigner = ds_assigner_new(MOST, &arena, &err);
    ds_random random = ds_random_start(1, 0);
    double scores[MOST * MOST];
    int32_t of_row[MOST], of_column[MOST];
    for (size_t rows = 1; rows <= MOST; rows++) {
        for (size_t columns = 1; columns <= MOST; columns++) {
            for (int round = 0; round < 8; round++) {
                /* Odd rounds are full of ties, at the ends of the range. */
                for (size_t i = 0; i < rows * columns; i++)
                    scores[i] =
                        round % 2 ? ds_random_below(&random, 3) - 1.0 : 2 * ds_random_uniform(&random) - 1;
                (round < 2 ? ds_assign : ds_assign_again)(assigner, rows, columns, scores, of_row, of_column);
                check_assignment(rows, columns, scores, of_row, of_column);
            }
        }
    }
    ds_arena_free(&arena);
}

static void a_product_of_rising_factors_pairs_them_in_order(void **state)
{
    (void)state;
    enum { SIDE = 300 };
    ds_arena arena = {0};
    ds_error err;
    ds_assigner *assigner = ds_assigner_new(SIDE, &arena, &err);
    double *scores = ds_new(&arena, double, SIDE *SIDE, &err);
    for (size_t row = 0; row < SIDE; row++) {
        for (size_t column = 0; column < SIDE; column++)
            scores[row * SIDE + column] = (double)(row * column) / (SIDE * SIDE);
    }
    int32_t of_row[SIDE];
    ds_assign(assigner, SIDE, SIDE, scores, of_row, NULL);
    for (int32_t row = 0; row < SIDE; row++)
        assert_int_equal(of_row[row], row);
    assert_null(ds_assigner_new(DS_ASSIGN_MOST + 1, &arena, &err));
    ds_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shape_is_optimal_cold_and_warm),
        cmocka_unit_test(a_product_of_rising_factors_pairs_them_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

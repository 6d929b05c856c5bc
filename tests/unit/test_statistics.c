#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "math/blas.h"
#include "math/components.h"
#include "math/inference.h"
#include "math/linkage.h"
#include "math/nnls.h"
#include "math/ridge.h"
#include "table/stats.h"

#include "statistics_reference.h"

#define MOMENTS(array) ds_moments_of(array, DS_COUNT(array))

static void assert_close(double actual, double expected, double tolerance)
{
    if (!(fabs(actual - expected) <= tolerance))
        fail_msg("%.12g is not %.12g", actual, expected);
}

static void assert_test(ds_test test, const double expected[3])
{
    assert_close(test.statistic, expected[0], 1e-9);
    assert_close(test.p, expected[1], 1e-9);
    assert_close(test.effect, expected[2], 1e-9);
}

static void t_and_f_match_scipy(void **state)
{
    (void)state;
    ds_moments groups[] = {MOMENTS(GROUP_A), MOMENTS(GROUP_B), MOMENTS(GROUP_C)};
    assert_test(ds_welch_test(groups[0], groups[1]), WELCH);
    assert_test(ds_anova_test(groups, 3), ANOVA);
    assert_close(ds_paired_test(groups[1]).statistic, PAIRED[0], 1e-9);
    assert_close(ds_paired_test(groups[1]).p, PAIRED[1], 1e-9);
    assert_close(groups[0].mean + ds_moments_margin(groups[0]), MEAN_INTERVAL[1], 1e-9);
}

static void data_without_variance_gives_no_test(void **state)
{
    (void)state;
    const double same[] = {0.1, 0.1, 0.1}, one[] = {0.3};
    ds_moments groups[] = {MOMENTS(same), MOMENTS(same), MOMENTS(same)};
    assert_true(isnan(ds_welch_test(groups[0], groups[1]).p));
    assert_true(isnan(ds_welch_test(MOMENTS(GROUP_A), MOMENTS(one)).p));
    assert_true(isnan(ds_anova_test(groups, 3).p) && isnan(ds_anova_test(groups, 3).effect));
    assert_true(isnan(ds_paired_test((ds_moments){0}).p) && isnan(ds_correlation_p(1, 2)));
}

static void correlations_with_ties_match_scipy(void **state)
{
    (void)state;
    size_t count = DS_COUNT(TIED_X);
    ds_correlation pearson = ds_pearson(TIED_X, TIED_Y, count), spearman;
    ds_error err;
    assert_true(ds_spearman(TIED_X, TIED_Y, count, &spearman, &err));
    assert_close(pearson.r, PEARSON[0], 1e-9);
    assert_close(ds_correlation_p(pearson.r, count), PEARSON[1], 1e-9);
    assert_close(spearman.r, SPEARMAN[0], 1e-9);
    assert_close(ds_correlation_p(spearman.r, count), SPEARMAN[1], 1e-9);
}

static void wilson_matches_scipy(void **state)
{
    (void)state;
    for (size_t i = 0; i < DS_COUNT(WILSON); i += 4) {
        ds_interval interval = ds_wilson_interval((size_t)WILSON[i], (size_t)WILSON[i + 1]);
        assert_close(interval.low, WILSON[i + 2], 1e-9);
        assert_close(interval.high, WILSON[i + 3], 1e-9);
    }
}

static void linkage_matches_scipy(void **state)
{
    (void)state;
    enum { N = DS_COUNT(POINTS) / 3 };
    for (size_t c = 0; c < DS_COUNT(CUTS); c++) {
        float distances[N * N / 2];
        for (size_t i = 0; i < N; i++)
            for (size_t j = 0; j < i; j++) {
                const double *a = POINTS + 3 * i, *b = POINTS + 3 * j;
                distances[ds_triangle_at(i, j)] = (float)hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]);
            }
        size_t cluster_of[N], count;
        ds_error err;
        assert_true(ds_complete_linkage(distances, N, CUTS[c], cluster_of, &count, &err));
        for (size_t i = 0; i < N; i++) {
            assert_true(cluster_of[i] < count);
            for (size_t j = 0; j < i; j++)
                assert_int_equal(cluster_of[i] == cluster_of[j], CLUSTERS[c * N + i] == CLUSTERS[c * N + j]);
        }
    }
}

static void linkage_ends_when_all_distances_tie(void **state)
{
    (void)state;
    float distances[10] = {0};
    size_t cluster_of[5], count;
    ds_error err;
    assert_true(ds_complete_linkage(distances, 5, 0, cluster_of, &count, &err));
    assert_int_equal(count, 1);
}

/* Column j of the system is column j % 8 of the reference, so `columns` above 8 makes it singular. */
static void check_nnls(size_t columns)
{
    enum { ROWS = 12, DISTINCT = 8, MOST = 2 * DISTINCT };
    double a[ROWS * MOST], gram[MOST * MOST], products[MOST], x[MOST];
    for (size_t i = 0; i < ROWS * columns; i++)
        a[i] = NNLS_A[i / columns * DISTINCT + i % columns % DISTINCT];
    ds_dgemm(DS_AT_B, columns, columns, ROWS, 1, a, columns, a, columns, 0, gram, columns);
    ds_arena arena = {0};
    ds_error err;
    ds_nnls *nnls = ds_nnls_new(MOST, &arena, &err);
    for (size_t b = 0; b < DS_COUNT(NNLS_B) / ROWS; b++) {
        ds_dgemm(DS_AT_B, columns, 1, ROWS, 1, a, columns, NNLS_B + b * ROWS, 1, 0, products, 1);
        double explained = ds_nnls_solve(nnls, columns, gram, products, x), expected = 0;
        for (size_t j = 0; j < DISTINCT; j++) {
            assert_close(x[j] + (j + DISTINCT < columns ? x[j + DISTINCT] : 0), NNLS_X[b * DISTINCT + j],
                         1e-9);
            expected += NNLS_X[b * DISTINCT + j] * products[j];
        }
        assert_close(explained, expected, 1e-8);
    }
    ds_arena_free(&arena);
}

static void nnls_matches_scipy(void **state)
{
    (void)state;
    check_nnls(8);
    check_nnls(16);
}

static void check_ridge(size_t rows, size_t predictors, const double *x, const double *y, bool standardise,
                        const double *expected)
{
    uint32_t fold_of[32];
    double predictions[32 * 3];
    for (size_t i = 0; i < rows; i++)
        fold_of[i] = i % 3;
    ds_ridge ridge = {rows, predictors, 3, x, predictors, y, 3, 3, fold_of, {1e-2, 1e6, 20}, standardise};
    ds_error err;
    assert_true(ds_ridge_predict(&ridge, predictions, NULL, &err));
    for (size_t i = 0; i < rows * 3; i++)
        assert_close(predictions[i], expected[i], 1e-7);
}

static void ridge_matches_scikit_learn(void **state)
{
    (void)state;
    check_ridge(24, 4, TALL_X, TALL_Y, false, TALL_PLAIN);
    check_ridge(24, 4, TALL_X, TALL_Y, true, TALL_SCALED);
    check_ridge(12, 10, WIDE_X, WIDE_Y, false, WIDE_PLAIN);
    check_ridge(12, 10, WIDE_X, WIDE_Y, true, WIDE_SCALED);
}

static void check_components(size_t rows, size_t exact, const double *expected, double tolerance)
{
    enum { COUNT = 3 };
    double x[DS_COUNT(PCA_X)], scores[DS_COUNT(PCA_TALL)];
    memcpy(x, PCA_X, sizeof x);
    ds_error err;
    assert_true(ds_principal_components(x, rows, DS_COUNT(x) / rows, COUNT, exact, scores, &err));
    /* The direction of an axis is arbitrary. */
    for (size_t i = 0; i < rows * COUNT; i++)
        assert_close(scores[i] * copysign(1, scores[i % COUNT] * expected[i % COUNT]), expected[i],
                     tolerance);
}

static void components_match_scikit_learn(void **state)
{
    (void)state;
    check_components(16, DS_EXACT_COMPONENTS, PCA_WIDE, 1e-9);
    check_components(20, DS_EXACT_COMPONENTS, PCA_TALL, 1e-9);
    check_components(16, 0, PCA_WIDE, 1e-6);
    check_components(20, 0, PCA_TALL, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(t_and_f_match_scipy),
        cmocka_unit_test(data_without_variance_gives_no_test),
        cmocka_unit_test(correlations_with_ties_match_scipy),
        cmocka_unit_test(wilson_matches_scipy),
        cmocka_unit_test(linkage_matches_scipy),
        cmocka_unit_test(linkage_ends_when_all_distances_tie),
        cmocka_unit_test(nnls_matches_scipy),
        cmocka_unit_test(ridge_matches_scikit_learn),
        cmocka_unit_test(components_match_scikit_learn),
    };
    ds_blas_use_one_thread();
    return cmocka_run_group_tests(tests, NULL, NULL);
}

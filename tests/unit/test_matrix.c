/* Fits of given matrices, with and without gaps, and the choice of their rank. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#include "base/random.h"
#include "compute/fitting.h"
#include "math/blas.h"
#include "solver/holdout.h"
#include "solver/matrix.h"

/* More than one tile along a side. */
enum { ITEMS = 270, RANK = 4, SEEDS = 2 };

typedef struct {
    size_t rows, columns;
    double values[ITEMS * ITEMS];
} array;

static array planted, truth, given;
static ds_arena arena;
static ds_error err;

static double *at(array *matrix, size_t row, size_t column)
{
    return &matrix->values[row * matrix->columns + column];
}

static void set_pair(size_t row, size_t column, double value)
{
    *at(&given, row, column) = value;
    *at(&given, column, row) = value;
}

static bool read_rows(void *context, size_t first, size_t count, double *out, ds_error *unused)
{
    (void)unused;
    array *matrix = context;
    memcpy(out, at(matrix, first, 0), count * matrix->columns * sizeof *out);
    return true;
}

static ds_feature_source source_of(array *matrix)
{
    return (ds_feature_source){matrix->rows, matrix->columns, read_rows, matrix};
}

/* Each item loads mostly on one column. `truth` is their product, and `given` that with noise and gaps. */
static void plant(size_t items, double noise, double missing)
{
    ds_random random = ds_random_start(1, 0);
    planted.rows = truth.rows = truth.columns = given.rows = given.columns = items;
    planted.columns = RANK;

    for (size_t i = 0; i < items; i++)
        for (size_t k = 0; k < RANK; k++)
            *at(&planted, i, k) = 3 * (i * RANK / items == k) + 2 * pow(ds_random_uniform(&random), 4);

    for (size_t i = 0; i < items; i++) {
        for (size_t j = 0; j < items; j++) {
            *at(&truth, i, j) = 0;
            for (size_t k = 0; k < RANK; k++)
                *at(&truth, i, j) += *at(&planted, i, k) * *at(&planted, j, k);

            double value = *at(&truth, i, j) + noise * ds_random_normal(&random);
            set_pair(i, j, ds_random_uniform(&random) < missing ? NAN : value);
        }
    }
}

static void make_distances(void)
{
    for (size_t i = 0; i < given.rows; i++) {
        for (size_t j = 0; j <= i; j++) {
            double distance = 0;
            for (size_t k = 0; k < RANK; k++)
                distance = hypot(distance, *at(&planted, i, k) - *at(&planted, j, k));
            set_pair(i, j, isnan(*at(&given, i, j)) ? NAN : distance);
        }
    }
}

static ds_fitting fit_as(array *matrix, ds_source_kind kind, ds_solver solver, size_t threads)
{
    ds_fit_options options = {
        .rank = RANK, .seeds = SEEDS, .solver = solver, .alpha_count = 1, .alphas = {0.5}};
    ds_workload workload = {.images = matrix->rows,
                            .columns = matrix->columns,
                            .fit = &options,
                            .threads = threads,
                            .memory = 1 << 30,
                            .kind = kind};
    ds_feature_source source = source_of(matrix);
    ds_pool *pool = ds_pool_new(threads, &err);

    ds_fitting fitting = {0};
    assert_true(ds_fit_start(&fitting.fit, matrix->rows, &options, &arena, &err));
    assert_true(ds_fitting_run(&fitting, &source, &workload, pool, NULL, NULL, &err));
    ds_pool_free(pool);
    return fitting;
}

static ds_fit fit_given(void)
{
    return fit_as(&given, DS_SOURCE_SIMILARITIES, DS_SOLVER_FAST, 1).fit;
}

/* Without column `left_out`, which may be DS_NONE. */
static double predicted(const ds_fit *fit, size_t seed, size_t i, size_t j, size_t left_out)
{
    const float *w = fit->embeddings + seed * fit->images * RANK;
    double sum = 0;

    for (size_t k = 0; k < RANK; k++)
        if (k != left_out)
            sum += (double)w[i * RANK + k] * w[j * RANK + k];
    return sum;
}

/* Over the observed entries, with or without the diagonal. */
static double explained(array *matrix, const ds_fit *fit, size_t seed, size_t left_out, bool diagonal)
{
    double count = 0, sum = 0, squares = 0, errors = 0;

    for (size_t i = 0; i < matrix->rows; i++) {
        for (size_t j = 0; j < matrix->rows; j++) {
            double value = *at(matrix, i, j);
            if (isnan(value) || (i == j && !diagonal))
                continue;

            count++;
            sum += value;
            squares += value * value;
            errors += pow(value - predicted(fit, seed, i, j, left_out), 2);
        }
    }
    return 1 - errors / (squares - sum * sum / count);
}

static void assert_measures_follow_definitions(const ds_fit *fit)
{
    double mean = 0;
    for (size_t seed = 0; seed < SEEDS; seed++)
        mean += explained(&given, fit, seed, DS_NONE, true) / SEEDS;
    assert_float_equal(fit->curve[0].explained_variance, mean, 1e-5);

    double whole = explained(&given, fit, fit->central, DS_NONE, false);
    for (size_t k = 0; k < RANK; k++)
        assert_float_equal(fit->delta_r2[k], (whole - explained(&given, fit, fit->central, k, false)), 1e-5);
}

static void an_indefinite_matrix_is_fitted_as_given(void **state)
{
    (void)state;
    plant(ITEMS, 2, 0);
    ds_fit fit = fit_given();

    assert_true(isnan(fit.curve[fit.best].alpha));
    assert_measures_follow_definitions(&fit);
    assert_true(explained(&truth, &fit, 0, DS_NONE, true) > 0.99);

    plant(40, 2, 0);
    ds_fit by_bsum = fit_as(&given, DS_SOURCE_SIMILARITIES, DS_SOLVER_BSUM, 1).fit;
    assert_float_equal(fit_given().curve[0].explained_variance, by_bsum.curve[0].explained_variance, 1e-4);
}

static void gaps_are_predicted_and_not_imputed(void **state)
{
    (void)state;
    plant(ITEMS, 0, 0.8);
    ds_fit fit = fit_given();
    assert_true(explained(&truth, &fit, 0, DS_NONE, true) > 0.9999);

    plant(ITEMS, 1, 0.8);
    fit = fit_given();
    assert_measures_follow_definitions(&fit);
    assert_true(explained(&truth, &fit, 0, DS_NONE, true) > 0.98);

    ds_fit on_three = fit_as(&given, DS_SOURCE_SIMILARITIES, DS_SOLVER_FAST, 3).fit;
    assert_memory_equal(fit.embeddings, on_three.embeddings, sizeof(float[SEEDS][ITEMS][RANK]));
}

static void an_unobserved_diagonal_is_left_out(void **state)
{
    (void)state;
    plant(30, 0, 0);
    for (size_t i = 0; i < given.rows; i++)
        set_pair(i, i, NAN);

    ds_fit fit = fit_given();
    for (size_t i = 0; i < given.rows; i++)
        assert_float_equal(predicted(&fit, 0, i, i, DS_NONE), *at(&truth, i, i), 0.05);
}

static void pairs_observed_mostly_within_groups_are_fitted(void **state)
{
    (void)state;
    plant(ITEMS, 0, 0.96);
    for (size_t i = 0; i < ITEMS; i++)
        for (size_t j = 0; j < ITEMS; j++)
            if (i * RANK / ITEMS == j * RANK / ITEMS)
                set_pair(i, j, *at(&truth, i, j));

    assert_true(fit_given().curve[0].explained_variance > 0.995);
}

static void one_triangle_is_enough(void **state)
{
    (void)state;
    plant(ITEMS, 1, 0);
    ds_fit whole = fit_given();

    for (size_t i = 0; i < ITEMS; i++)
        for (size_t j = i + 1; j < ITEMS; j++)
            *at(&given, i, j) = NAN;
    assert_memory_equal(whole.embeddings, fit_given().embeddings, sizeof(float[SEEDS][ITEMS][RANK]));
}

static void euclidean_distances_give_the_fit_of_their_features(void **state)
{
    (void)state;
    plant(ITEMS, 0, 0);
    make_distances();
    ds_fitting of_features = fit_as(&planted, DS_SOURCE_FEATURES, DS_SOLVER_FAST, 1);
    ds_fitting of_distances = fit_as(&given, DS_SOURCE_DISTANCES, DS_SOLVER_FAST, 1);

    assert_float_equal(of_distances.distances.median, of_features.distances.median, 1e-5);
    for (size_t i = 0; i < (size_t)ITEMS * RANK; i++)
        assert_float_equal(of_distances.fit.embeddings[i], of_features.fit.embeddings[i], 1e-3);

    plant(ITEMS, 0, 0.5);
    make_distances();
    ds_fitting of_half = fit_as(&given, DS_SOURCE_DISTANCES, DS_SOLVER_FAST, 1);
    assert_float_equal(of_half.distances.median, of_features.distances.median, 0.02);
    assert_float_equal(of_half.fit.curve[0].explained_variance, of_features.fit.curve[0].explained_variance,
                       0.01);
}

static void assert_refused(ds_source_kind kind, const char *words)
{
    static const char *const names[] = {"ant", "bee", "cod", "doe"};
    ds_feature_source source = source_of(&given);
    ds_matrix_survey survey;

    assert_false(ds_matrix_check(&survey, &source, kind, names, &err));
    if (!strstr(err.message, words))
        fail_msg("%s", err.message);
}

static void what_cannot_be_fitted_is_named(void **state)
{
    (void)state;
    plant(4, 0, 1);
    set_pair(0, 1, 1);
    set_pair(2, 2, 1);
    assert_refused(DS_SOURCE_SIMILARITIES,
                   "2 items have no observed pair with any other, the first being cod");

    set_pair(2, 3, 1);
    assert_refused(DS_SOURCE_SIMILARITIES, "its 2 groups of items, such as that of ant and that of cod");

    set_pair(1, 2, 1);
    assert_refused(DS_SOURCE_SIMILARITIES, "every observed pair has the value 1");
    set_pair(1, 2, -1);
    assert_refused(DS_SOURCE_DISTANCES, "bee and cod is -1, but a distance cannot be negative");
    set_pair(1, 2, INFINITY);
    assert_refused(DS_SOURCE_SIMILARITIES, "bee and cod is inf");
    set_pair(1, 2, 9.97e36);
    assert_refused(DS_SOURCE_DISTANCES, "bee and cod is 9.97e+36");

    set_pair(1, 2, 2);
    set_pair(2, 3, NAN);
    assert_refused(DS_SOURCE_SIMILARITIES, "doe has no observed pair");
}

static ds_holdout hold_out(array *matrix, ds_source_kind kind)
{
    static const size_t ranks[] = {1, RANK - 1, RANK, RANK + 1, RANK + 3};
    ds_holdout_request request = {kind, 0.5, .most_images = 60, ranks, DS_COUNT(ranks)};
    ds_feature_source source = source_of(matrix);

    ds_holdout result;
    assert_true(ds_holdout_run(&result, &source, &request, NULL, NULL, &arena, &err));
    return result;
}

static void holdout_finds_the_planted_rank(void **state)
{
    (void)state;
    plant(100, 1.5, 0.3);
    ds_holdout result = hold_out(&given, DS_SOURCE_SIMILARITIES);
    const ds_holdout_rank *best = &result.ranks[result.best];

    assert_int_equal(best->rank, RANK);
    assert_false(result.still_falling);
    assert_true(best->stability > 0.98 && best->stability > result.ranks[4].stability);
    assert_true(result.ranks[1].error - best->error > 5 * result.ranks[1].gap_error);
    assert_true(best->standard_error > 0 && best->standard_error < best->error / 10);
}

static void holdout_finds_nothing_in_noise(void **state)
{
    (void)state;
    plant(60, 1, 0);
    for (size_t i = 0; i < given.rows; i++)
        for (size_t j = 0; j <= i; j++)
            set_pair(i, j, *at(&given, i, j) - *at(&truth, i, j) + 3);

    ds_holdout result = hold_out(&given, DS_SOURCE_SIMILARITIES);
    assert_int_equal(result.best, 0);
    assert_true(result.ranks[0].error > 1);
}

static void holdout_samples_features_and_tells_of_a_falling_error(void **state)
{
    (void)state;
    plant(ITEMS, 0, 0);
    ds_holdout result = hold_out(&planted, DS_SOURCE_FEATURES);

    assert_int_equal(result.images, 60);
    assert_int_equal(result.pairs, 60 * 59 / 2);
    assert_true(result.still_falling);
}

static int clean_up(void **state)
{
    (void)state;
    ds_arena_free(&arena);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_indefinite_matrix_is_fitted_as_given),
        cmocka_unit_test(gaps_are_predicted_and_not_imputed),
        cmocka_unit_test(an_unobserved_diagonal_is_left_out),
        cmocka_unit_test(pairs_observed_mostly_within_groups_are_fitted),
        cmocka_unit_test(one_triangle_is_enough),
        cmocka_unit_test(euclidean_distances_give_the_fit_of_their_features),
        cmocka_unit_test(what_cannot_be_fitted_is_named),
        cmocka_unit_test(holdout_finds_the_planted_rank),
        cmocka_unit_test(holdout_finds_nothing_in_noise),
        cmocka_unit_test(holdout_samples_features_and_tells_of_a_falling_error),
    };

    ds_blas_use_one_thread();
    return cmocka_run_group_tests(tests, NULL, clean_up);
}

/* Prints how near the solver's two inner loops come to the rate of sgemm, on one thread. */
#include <stdio.h>
#include <time.h>

#include "base/random.h"
#include "math/blas.h"
#include "solver/descent.h"
#include "solver/plan.h"
#include "solver/rbf.h"
#include "solver/work.h"

enum { ROWS = 7424, COLUMNS = 64, RANK = 50, SEEDS = 5, STEPS = 100, PRODUCTS = 3 };

static bool read_noise(void *context, size_t first, size_t count, double *out, ds_error *err)
{
    (void)context;
    (void)err;
    for (size_t row = first; row < first + count; row++) {
        ds_random random = ds_random_start(0, row);
        for (size_t j = 0; j < COLUMNS; j++)
            *out++ = ds_random_uniform(&random);
    }
    return true;
}

static bool new_noise(ds_panels *matrix, size_t width, ds_random *random, ds_arena *arena, ds_error *err)
{
    if (!ds_panels_new(matrix, ROWS, width, arena, err))
        return false;
    for (size_t i = 0; i < matrix->count * matrix->stride; i++)
        matrix->values[i] = (float)ds_random_uniform(random);
    return true;
}

static void print_rate(const char *what, double operations, clock_t start, double sgemm)
{
    double rate = operations * CLOCKS_PER_SEC / (double)(clock() - start);
    printf("%s: %.0f GFLOP/s, %.0f%% of sgemm\n", what, rate / 1e9, 100 * rate / sgemm);
}

static bool measure(ds_distances *distances, ds_arena *arena, ds_error *err)
{
    ds_operator *kernel = ds_rbf_new(distances, 0.5, 3, NULL, arena, err);
    if (!kernel || !ds_operator_find_moments(kernel, err))
        return false;

    ds_descent descent = {.kernel = kernel, .count = SEEDS};
    ds_random random = ds_random_start(1, 0);
    ds_panels w[SEEDS];
    size_t width = ds_plan_sketch_width(ROWS, RANK);
    bool ok = new_noise(&descent.factor, width, &random, arena, err);
    for (size_t i = 0; ok && i < SEEDS; i++)
        ok = new_noise(&w[i], RANK, &random, arena, err);
    if (!ok || !ds_descent_start(&descent, w, 0, arena, err))
        return false;
    double sgemm = ds_blas_rate(), cells = (double)ROWS * RANK * SEEDS;
    printf("dimscope: OpenBLAS kernel %s, own loops %s\nsgemm: %.0f GFLOP/s\n", ds_blas_core(),
           distances->vectors->name, sgemm / 1e9);
    clock_t start = clock();
    for (size_t i = 0; i < PRODUCTS; i++)
        if (!ds_descent_multiply(&descent, err))
            return false;
    print_rate("product with the kernel, its exponentials not counted", PRODUCTS * cells * 2 * ROWS, start,
               sgemm);
    start = clock();
    if (!ds_descent_advance(&descent, STEPS, err))
        return false;
    print_rate("step on the sketch", STEPS * cells * (4.0 * (double)width + 7.0 * RANK), start, sgemm);
    return true;
}

int main(void)
{
    ds_blas_use_one_thread();
    ds_error err;
    ds_arena arena = {0};
    ds_feature_source features = {ROWS, COLUMNS, read_noise, NULL};
    ds_distances *distances = ds_distances_new(&features, UINT64_MAX, NULL, NULL, &err);
    bool ok = distances && measure(distances, &arena, &err);
    if (!ok)
        fprintf(stderr, "%s\n", err.message);
    ds_distances_free(distances);
    ds_arena_free(&arena);
    return !ok;
}

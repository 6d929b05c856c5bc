#include "method/encoding.h"

#include <math.h>
#include <string.h>

#include "math/blas.h"
#include "math/ridge.h"

enum { MOST_BLOCKS = 200, SITES_AT_ONCE = 512 };
/* The sums that a correlation needs, of the response y and the prediction p. */
enum { Y, P, YY, PP, YP, SUMS };

static const ds_penalties PENALTIES = {1e-2, 1e6, 20};

static bool deal_runs(ds_encoding *e, const uint32_t *run_of, size_t run_count, ds_random *random,
                      ds_arena *arena, ds_error *err)
{
    /* A run whose images were all shown earlier has no rows, and gets no place. */
    uint32_t *place = ds_new(arena, uint32_t, 2 * run_count, err);
    if (!place)
        return false;
    uint32_t *fold_of_place = place + run_count, used = 0;
    for (size_t i = 0; i < e->rows; i++)
        if (!place[run_of[i]])
            place[run_of[i]] = ++used;
    if (used < 2)
        return ds_fail(err, "folds by run need images that were first shown in different runs");
    e->fold_count = DS_MIN(e->fold_count, (size_t)used);
    ds_deal_folds(fold_of_place, used, e->fold_count, random);
    for (size_t i = 0; i < e->rows; i++)
        e->fold_of[i] = fold_of_place[place[run_of[i]] - 1];
    return true;
}

bool ds_encoding_start(ds_encoding *encoding, size_t rows, size_t sites, const double *responses,
                       const uint32_t *run_of, size_t run_count, uint64_t seed, ds_arena *arena,
                       ds_error *err)
{
    size_t blocks = DS_MIN(rows, (size_t)MOST_BLOCKS);
    *encoding = (ds_encoding){.rows = rows,
                              .sites = sites,
                              .responses = responses,
                              .fold_count = DS_ENCODING_FOLDS,
                              .block_count = blocks};
    if (rows < 2 * (size_t)DS_ENCODING_FOLDS)
        return ds_fail(err, "encoding needs responses to %d images (has %zu)", 2 * DS_ENCODING_FOLDS, rows);
    if (!(encoding->fold_of = ds_new(arena, uint32_t, rows, err)) ||
        !(encoding->block_of = ds_new(arena, uint32_t, rows, err)) ||
        !(encoding->drawn = ds_new(arena, double, (blocks * DS_ENCODING_RESAMPLES), err)))
        return false;
    ds_random random = ds_random_start(seed, 0);
    ds_deal_folds(encoding->block_of, rows, blocks, &random);
    for (size_t i = 0; i < blocks * DS_ENCODING_RESAMPLES; i++)
        encoding->drawn[i / blocks * blocks + ds_random_below(&random, (uint32_t)blocks)]++;
    if (run_of)
        return deal_runs(encoding, run_of, run_count, &random, arena, err);
    ds_deal_folds(encoding->fold_of, rows, encoding->fold_count, &random);
    return true;
}

/* From a row of SUMS × sites, which is followed by the number of images. Without variance it is 0. */
static double correlation(const double *sums, size_t sites, size_t s)
{
    const double *at = sums + s, n = sums[SUMS * sites], y = at[Y * sites], p = at[P * sites];
    double spread = (at[YY * sites] - y * y / n) * (at[PP * sites] - p * p / n);
    return spread > 0 ? fmax(-1, fmin(1, (at[YP * sites] - y * p / n) / sqrt(spread))) : 0;
}

/* About the first response, so that a large baseline costs no digits. */
static void sum_blocks(const ds_encoding *e, const ds_ridge *ridge, const double *predictions, double *blocks)
{
    size_t sites = ridge->targets;
    for (size_t i = 0; i < e->rows; i++) {
        double *sums = blocks + e->block_of[i] * (SUMS * sites + 1);
        sums[SUMS * sites]++;
        for (size_t s = 0; s < sites; s++) {
            double y = ridge->y[i * e->sites + s] - ridge->y[s], p = predictions[i * sites + s] - ridge->y[s];
            sums[Y * sites + s] += y;
            sums[P * sites + s] += p;
            sums[YY * sites + s] += y * y;
            sums[PP * sites + s] += p * p;
            sums[YP * sites + s] += y * p;
        }
    }
}

static bool score_sites(const ds_encoding *e, const ds_ridge *ridge, double *scores, double *resampled,
                        ds_pool *pool, ds_arena *arena, ds_error *err)
{
    size_t sites = ridge->targets, length = SUMS * sites + 1,
           resamples = resampled ? DS_ENCODING_RESAMPLES : 1;
    double *predictions = ds_new(arena, double, (e->rows * sites), err);
    double *blocks = ds_new(arena, double, (e->block_count * length), err);
    double *sums = ds_new(arena, double, (resamples * length), err);
    if (!predictions || !blocks || !sums || !ds_ridge_predict(ridge, predictions, pool, err))
        return false;
    sum_blocks(e, ridge, predictions, blocks);
    for (size_t i = 0; i < e->block_count * length; i++)
        sums[i % length] += blocks[i];
    for (size_t s = 0; s < sites; s++)
        scores[s] = correlation(sums, sites, s);
    if (!resampled)
        return true;
    ds_dgemm(DS_A_B, resamples, length, e->block_count, 1, e->drawn, e->block_count, blocks, length, 0, sums,
             length);
    for (size_t r = 0; r < resamples; r++)
        for (size_t s = 0; s < sites; s++)
            resampled[r] += correlation(sums + r * length, sites, s) / (double)e->sites;
    return true;
}

bool ds_encoding_score(const ds_encoding *encoding, const double *x, size_t stride, size_t predictors,
                       double *scores, double *resampled, ds_pool *pool, ds_error *err)
{
    if (resampled)
        memset(resampled, 0, DS_ENCODING_RESAMPLES * sizeof *resampled);
    bool ok = true;
    for (size_t first = 0; ok && first < encoding->sites; first += SITES_AT_ONCE) {
        ds_ridge ridge = {
            .rows = encoding->rows,
            .predictors = predictors,
            .targets = DS_MIN((size_t)SITES_AT_ONCE, encoding->sites - first),
            .x = x,
            .x_stride = stride,
            .y = encoding->responses + first,
            .y_stride = encoding->sites,
            .fold_count = encoding->fold_count,
            .fold_of = encoding->fold_of,
            .penalties = PENALTIES,
        };
        ds_arena arena = {0};
        ok = score_sites(encoding, &ridge, scores + first, resampled, pool, &arena, err);
        ds_arena_free(&arena);
    }
    return ok;
}

double ds_encoding_bytes(const ds_encoding *encoding, size_t predictors)
{
    /* The predictions, and the residuals of five folds in float32. */
    size_t per_site = 3 * encoding->rows + (size_t)SUMS * (MOST_BLOCKS + DS_ENCODING_RESAMPLES) +
                      PENALTIES.count * predictors;
    return (double)(per_site * DS_MIN((size_t)SITES_AT_ONCE, encoding->sites) * sizeof(double));
}

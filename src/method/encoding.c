/* The score is the mean of each fold's r. Pooling the folds' predictions would bias it downwards, since a
 * fold with high responses leaves a low mean to train on.
 *
 * Each image counts twice in it: when it is held out, and when it trains the other folds. For responses that
 * are mostly noise the two roles add the same variance, so resampling only the held-out predictions would
 * miss half of it. A score therefore has two deviations for each block of images, one for each role.
 *
 * In a fold of some twenty images, r is too low by as much as its standard error if a few images carry the
 * signal. The jackknife's estimate of that bias is one more deviation, so that the interval allows for it. */
#include "method/encoding.h"

#include <math.h>

#include "math/blas.h"
#include "math/ridge.h"

enum {
    FOLDS = 5,
    LEAST_IMAGES = 10,
    LEAST_IN_FOLD = 5,
    MOST_BLOCKS = 200,
    RESAMPLES = 1000,
    SITES_AT_ONCE = 512,
};

static const ds_penalties PENALTIES = {1e-2, 1e6, 20};

static size_t most_folds(const ds_encoding *e)
{
    return e->is_pooled ? FOLDS : e->rows / LEAST_IN_FOLD;
}

static void deal_images(ds_encoding *e, ds_random *random)
{
    e->fold_count = DS_MIN((size_t)FOLDS, most_folds(e));
    ds_deal_folds(e->fold_of, e->rows, e->fold_count, random);
}

/* With few runs each is a fold of its own, in which its offset has no effect on r. */
static bool deal_runs(ds_encoding *e, ds_random *random, ds_arena *arena, ds_error *err)
{
    size_t runs = e->runs->count;
    if (runs < 2)
        return ds_fail(err, "folds by run need images that were first shown in different runs");
    uint32_t *fold_of_run = ds_new(arena, uint32_t, runs, err);
    if (!fold_of_run)
        return false;

    e->fold_count = DS_MIN(runs < DS_MANY_RUNS ? runs : FOLDS, most_folds(e));
    ds_deal_folds(fold_of_run, runs, e->fold_count, random);

    for (size_t i = 0; i < e->rows; i++)
        e->fold_of[i] = fold_of_run[e->runs->of_row[i]];
    return true;
}

static bool plan_bootstrap(ds_encoding *e, ds_random *random, ds_arena *arena, ds_error *err)
{
    size_t blocks = DS_MIN(e->rows, (size_t)MOST_BLOCKS);
    e->block_count = blocks;
    e->sampling = (ds_sampling){.units = RESAMPLES, .is_bootstrap = true};
    e->drawn = ds_new(arena, double, (blocks * RESAMPLES), err);
    if (!e->drawn)
        return false;

    ds_deal_folds(e->block_of, e->rows, blocks, random);
    for (size_t resample = 0; resample < RESAMPLES; resample++)
        for (size_t draw = 0; draw < blocks; draw++)
            e->drawn[resample * blocks + ds_random_below(random, (uint32_t)blocks)]++;
    return true;
}

/* Each fold has its own stretch of blocks. Where a fold has several runs, a block holds whole runs. */
static bool plan_jackknife(ds_encoding *e, ds_arena *arena, ds_error *err)
{
    size_t per_fold = MOST_BLOCKS / e->fold_count;
    bool of_runs = e->runs && e->runs->count > e->fold_count;
    size_t *block_of_item = ds_new(arena, size_t, e->rows, err); /* from 1 */
    if (!block_of_item)
        return false;

    size_t items_in_fold[DS_ENCODING_MOST_FOLDS] = {0};
    for (size_t i = 0; i < e->rows; i++) {
        size_t fold = e->fold_of[i];
        size_t item = of_runs ? e->runs->of_row[i] : i;
        if (!block_of_item[item]) {
            block_of_item[item] = 1 + fold * per_fold + items_in_fold[fold] % per_fold;
            items_in_fold[fold]++;
        }
        e->block_of[i] = (uint32_t)(block_of_item[item] - 1);
    }

    e->block_count = e->fold_count * per_fold;
    e->sampling = (ds_sampling){.units = 2 * e->block_count + 1, .order = 1};
    for (size_t fold = 0; fold < e->fold_count; fold++) {
        e->blocks_in_fold[fold] = DS_MIN(items_in_fold[fold], per_fold);
        e->sampling.df += (double)e->blocks_in_fold[fold] - 1;
    }
    return true;
}

bool ds_encoding_plan(ds_encoding *encoding, ds_arena *arena, ds_error *err)
{
    if (encoding->rows < LEAST_IMAGES)
        return ds_fail(err, "encoding needs responses to %d images (has %zu)", LEAST_IMAGES, encoding->rows);
    encoding->fold_of = ds_new(arena, uint32_t, encoding->rows, err);
    encoding->block_of = ds_new(arena, uint32_t, encoding->rows, err);
    if (!encoding->fold_of || !encoding->block_of)
        return false;

    ds_random random = ds_random_start(encoding->seed, 0);
    if (encoding->is_pooled && !plan_bootstrap(encoding, &random, arena, err))
        return false;

    if (!encoding->runs)
        deal_images(encoding, &random);
    else if (!deal_runs(encoding, &random, arena, err))
        return false;

    return encoding->is_pooled || plan_jackknife(encoding, arena, err);
}

/* Some of the sites, which are predicted together. */
typedef struct {
    const ds_encoding *encoding;
    ds_ridge ridge;
    double *predictions; /* rows × targets */
    double *influence;   /* folds × rows; NULL if pooled */
    ds_products *blocks; /* blocks × targets */
    double *site_scores; /* may be NULL */
    double *score;
} batch;

static void credit_site(const batch *b, size_t site, double r)
{
    b->score[0] += r / (double)b->encoding->sites;
    if (b->site_scores)
        b->site_scores[site] += r;
}

/* Predictions that do not vary explain nothing. */
static double r_or_zero(ds_products sums)
{
    double r = ds_products_r(sums);
    return isnan(r) ? 0 : r;
}

/* About the first row of what is correlated, so that a large baseline costs no digits. */
static void sum_blocks(const batch *b)
{
    const ds_encoding *e = b->encoding;
    size_t sites = b->ridge.targets;
    size_t first_in_fold[DS_ENCODING_MOST_FOLDS] = {0};
    for (size_t i = e->rows; !e->is_pooled && i-- > 0;)
        first_in_fold[e->fold_of[i]] = i;

    for (size_t i = 0; i < e->rows; i++) {
        size_t origin = first_in_fold[e->fold_of[i]];
        const double *predicted = b->predictions + i * sites,
                     *predicted_origin = b->predictions + origin * sites;
        const double *y = b->ridge.y + i * e->sites, *y_origin = b->ridge.y + origin * e->sites;

        ds_products *sums = b->blocks + e->block_of[i] * sites;
        for (size_t s = 0; s < sites; s++)
            ds_products_add(&sums[s], predicted[s] - predicted_origin[s], y[s] - y_origin[s]);
    }
}

static ds_products sum_of_blocks(const batch *b, size_t site, size_t first, size_t count)
{
    ds_products sums = {0};
    for (size_t block = first; block < first + count; block++)
        sums = ds_products_with(sums, 1, b->blocks[block * b->ridge.targets + site]);
    return sums;
}

static bool score_pooled(const batch *b, ds_arena *arena, ds_error *err)
{
    const ds_encoding *e = b->encoding;
    size_t sites = b->ridge.targets;
    for (size_t s = 0; s < sites; s++)
        credit_site(b, s, r_or_zero(sum_of_blocks(b, s, 0, e->block_count)));

    ds_products *resampled = ds_new(arena, ds_products, (RESAMPLES * sites), err);
    if (!resampled)
        return false;
    size_t width = sites * (sizeof(ds_products) / sizeof(double));
    ds_dgemm(DS_A_B, RESAMPLES, width, e->block_count, 1, e->drawn, e->block_count, (const double *)b->blocks,
             width, 0, (double *)resampled, width);

    for (size_t resample = 0; resample < RESAMPLES; resample++)
        for (size_t s = 0; s < sites; s++)
            b->score[1 + resample] += r_or_zero(resampled[resample * sites + s]) / (double)e->sites;
    return true;
}

/* A fold weighs as much as it has images. */
static void score_fold(const batch *b, size_t fold)
{
    const ds_encoding *e = b->encoding;
    size_t sites = b->ridge.targets;
    size_t first = fold * (e->block_count / e->fold_count), count = e->blocks_in_fold[fold];
    double share = sum_of_blocks(b, 0, first, count).n / (double)e->rows;
    double weight = share / (double)e->sites;
    double *held_out = b->score + 1, *training = held_out + e->block_count;
    double *bias = training + e->block_count;

    for (size_t s = 0; s < sites; s++) {
        ds_products all = sum_of_blocks(b, s, first, count);
        double r = r_or_zero(all);
        credit_site(b, s, share * r);

        for (size_t block = first; block < first + count; block++) {
            double without = r_or_zero(ds_products_with(all, -1, b->blocks[block * sites + s]));
            held_out[block] += weight * ds_jackknife_deviation(without, r, count);
            *bias += weight * (without - r) * (1 - 1 / (double)count);
        }
    }

    for (size_t i = 0; i < e->rows; i++)
        training[e->block_of[i]] += weight * b->influence[fold * e->rows + i];
}

static bool score_batch(batch *b, ds_pool *pool, ds_arena *arena, ds_error *err)
{
    const ds_encoding *e = b->encoding;
    b->predictions = ds_new(arena, double, (e->rows * b->ridge.targets), err);
    b->blocks = ds_new(arena, ds_products, (e->block_count * b->ridge.targets), err);
    if (!b->predictions || !b->blocks)
        return false;

    bool by_fold = !e->is_pooled;
    if (by_fold) {
        b->influence = ds_new(arena, double, (e->fold_count * e->rows), err);
        if (!b->influence)
            return false;
    }

    if (!ds_ridge_predict_with_influence(&b->ridge, b->predictions, b->influence, pool, err))
        return false;
    sum_blocks(b);

    if (!by_fold)
        return score_pooled(b, arena, err);
    for (size_t fold = 0; fold < e->fold_count; fold++)
        score_fold(b, fold);
    return true;
}

bool ds_encoding_score(const ds_encoding *encoding, const double *x, size_t predictors, double *site_scores,
                       double *score, ds_pool *pool, ds_error *err)
{
    for (size_t first = 0; first < encoding->sites; first += SITES_AT_ONCE) {
        ds_ridge ridge = {
            .rows = encoding->rows,
            .predictors = predictors,
            .targets = DS_MIN((size_t)SITES_AT_ONCE, encoding->sites - first),
            .x = x,
            .x_stride = predictors,
            .y = encoding->responses + first,
            .y_stride = encoding->sites,
            .fold_count = encoding->fold_count,
            .fold_of = encoding->fold_of,
            .penalties = PENALTIES,
        };
        batch b = {.encoding = encoding, .ridge = ridge, .score = score};
        if (site_scores)
            b.site_scores = site_scores + first;

        ds_arena arena = {0};
        bool ok = score_batch(&b, pool, &arena, err);
        ds_arena_free(&arena);
        if (!ok)
            return false;
    }
    return true;
}

double ds_encoding_bytes(const ds_encoding *encoding, size_t predictors, size_t threads)
{
    ds_ridge ridge = {
        .rows = encoding->rows,
        .predictors = predictors,
        .targets = DS_MIN((size_t)SITES_AT_ONCE, encoding->sites),
        .fold_count = encoding->fold_count,
        .penalties = PENALTIES,
    };
    double rows = (double)ridge.rows, sites = (double)ridge.targets;
    double resamples = encoding->is_pooled ? RESAMPLES : 0;

    double shared = rows * (sites + (double)encoding->fold_count) * sizeof(double) +
                    (MOST_BLOCKS + resamples) * sites * sizeof(ds_products);
    return shared + ds_ridge_bytes(&ridge, threads);
}

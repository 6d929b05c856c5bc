/* How well some predictors explain a neural recording, site by site, on held-out images. */
#ifndef DIMSCOPE_METHOD_ENCODING_H
#define DIMSCOPE_METHOD_ENCODING_H

#include "dimscope/base/pool.h"
#include "math/jackknife.h"
#include "method/runs.h"

enum { DS_ENCODING_MOST_FOLDS = DS_MANY_RUNS - 1 };

/* What all models are tested on alike. */
typedef struct {
    size_t rows, sites;
    const double *responses; /* rows × sites; no site is constant */
    const ds_runs *runs;     /* to hold out whole runs; NULL to deal images into folds */
    uint64_t seed;
    /* As published: one r over the predictions of all folds, and a bootstrap of the held-out images. */
    bool is_pooled;

    /* Set by ds_encoding_plan. Images are resampled in blocks, whose sums are cheap to keep. */
    ds_sampling sampling;
    size_t fold_count, block_count;
    uint32_t *fold_of, *block_of;                  /* per row */
    size_t blocks_in_fold[DS_ENCODING_MOST_FOLDS]; /* not if pooled */
    double *drawn; /* if pooled, resamples × blocks: how often each is drawn */
} ds_encoding;

bool ds_encoding_plan(ds_encoding *encoding, ds_arena *arena, ds_error *err);

/* Ridge regression from x, which is rows × predictors. `site_scores` gets Pearson's r for each site, and
 * `score` their mean with its deviations. Both must start as 0. `site_scores` and `pool` may be NULL. */
bool ds_encoding_score(const ds_encoding *encoding, const double *x, size_t predictors, double *site_scores,
                       double *score, ds_pool *pool, ds_error *err);
/* What that allocates, with a fold on each thread. */
double ds_encoding_bytes(const ds_encoding *encoding, size_t predictors, size_t threads);

#endif

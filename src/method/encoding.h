/* How well some predictors explain a neural recording, site by site, on held-out images. */
#ifndef DIMSCOPE_METHOD_ENCODING_H
#define DIMSCOPE_METHOD_ENCODING_H

#include "base/random.h"
#include "dimscope/base/memory.h"
#include "dimscope/base/pool.h"

enum { DS_ENCODING_FOLDS = 5, DS_ENCODING_RESAMPLES = 1000 };

/* What all models are tested on alike. Images are resampled in random blocks of equal size, which gives the
 * same variance as resampling them one by one, from sums that are cheap to keep. */
typedef struct {
    size_t rows, sites;
    const double *responses; /* rows × sites; no site is constant */
    size_t fold_count, block_count;
    uint32_t *fold_of, *block_of; /* per row */
    double *drawn;                /* resamples × blocks: how often each block is drawn */
} ds_encoding;

/* `run_of` is NULL to deal images into folds; otherwise whole runs are dealt, of which there must be two. */
bool ds_encoding_start(ds_encoding *encoding, size_t rows, size_t sites, const double *responses,
                       const uint32_t *run_of, size_t run_count, uint64_t seed, ds_arena *arena,
                       ds_error *err);

/* Ridge regression from `predictors` columns of x, whose rows are `stride` apart. `scores` gets Pearson's r
 * for each site. `resampled` is NULL, or gets the mean r over sites in each resample. `pool` may be NULL. */
bool ds_encoding_score(const ds_encoding *encoding, const double *x, size_t stride, size_t predictors,
                       double *scores, double *resampled, ds_pool *pool, ds_error *err);
/* What that allocates. */
double ds_encoding_bytes(const ds_encoding *encoding, size_t predictors);

#endif

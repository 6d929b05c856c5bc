/* Stage 3 on whole embeddings: matching their columns, and scoring how universal each one is. */
#ifndef DIMSCOPE_METHOD_UNIVERSALITY_H
#define DIMSCOPE_METHOD_UNIVERSALITY_H

#include <stdint.h>

#include "dimscope/base/memory.h"
#include "dimscope/base/pool.h"

/* Both are row by row, and may differ in width. For each column of `a`: its partner in `b` and their cos²,
 * or -1 and 0 if `b` has too few. An all-zero column has cos² 0 with everything. */
bool ds_match_embeddings(size_t rows, const float *a, size_t a_width, const float *b, size_t b_width,
                         int32_t *partner, double *cos2, ds_error *err);

typedef struct {
    const char *name; /* unlike the others'; it seeds the shuffles, as in the program */
    size_t width;
    const float *w; /* rows×width, finite and not negative */

    double *universality, *raw_universality, *null_threshold; /* the results, one for each column */
} ds_scored_embedding;

typedef struct {
    size_t permutations; /* the paper has 1,000 */
    uint64_t seed;
    bool moments; /* a Gaussian in place of shuffles, which is much faster from some 5,000 rows */
} ds_score_options;

/* Scores each of two or more models against all the others, each as a network of its own. The results are
 * put in `arena`, and do not depend on the models' order or on `pool`, which may be NULL. Works on a copy of
 * every embedding. Where the widths differ, a column is scored against the models that give it a partner, and
 * gets NaN if none does. Fails with DS_USAGE if the input is not as described. */
bool ds_score_embeddings(ds_scored_embedding *models, size_t count, size_t rows, ds_score_options options,
                         ds_pool *pool, ds_arena *arena, ds_error *err);

#endif

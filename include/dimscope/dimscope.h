/* dimscope's computations, on arrays in memory. This header and those that it includes are the installed,
 * stable interface; library.md describes it. Every matrix is row by row, with a row for each image.
 *
 * A function that can fail returns false or NULL and fills its ds_error. None prints, exits or keeps a
 * pointer to its input, and results live in the caller's arena until ds_arena_free. */
#ifndef DIMSCOPE_DIMSCOPE_H
#define DIMSCOPE_DIMSCOPE_H

#ifdef __cplusplus
extern "C" {
#endif

#include "dimscope/method/fit.h"
#include "dimscope/method/universality.h"

typedef struct {
    size_t rows, columns;
    const float *values;
} ds_feature_matrix;

/* Stages 1 and 2 in one call, within the memory that is available. The model's embedding is the seed
 * `fit->central` of `fit->embeddings`. `pool` and `progress` may be NULL. Fails on a value that is not
 * finite, if all rows are identical, and as ds_fit_options_check does. */
bool ds_fit_features(ds_fit *fit, const ds_feature_matrix *features, const ds_fit_options *options,
                     ds_pool *pool, const ds_progress *progress, ds_arena *arena, ds_error *err);

/* Sets OpenBLAS to one thread, for the whole process. The calls that take whole models do so themselves;
 * before any other, do it once, or the last bits of a result will depend on OpenBLAS's thread count. */
void ds_blas_use_one_thread(void);

#ifdef __cplusplus
}
#endif

#endif

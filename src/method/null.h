/* The null of a match: how well columns match by chance, once one embedding's rows are shuffled. */
#ifndef DIMSCOPE_METHOD_NULL_H
#define DIMSCOPE_METHOD_NULL_H

#include "method/pair.h"

typedef struct {
    bool moments; /* draw the cosines from the Gaussian with a shuffle's mean and covariance */
    size_t draws;
} ds_null_options;

/* One thread's workspace. */
typedef struct ds_null ds_null;

/* For embeddings of `rows` rows and up to `most` columns. `go_on` may be NULL; it is asked now and then
 * during a run, and ends it by returning false. */
ds_null *ds_null_new(ds_null_options options, size_t rows, size_t most, bool (*go_on)(void *context),
                     void *context, ds_arena *arena, ds_error *err);
uint64_t ds_null_bytes(ds_null_options options, size_t rows, size_t most);

/* The 95th percentile of each column's matched cos², for both sides. It depends on the arguments and the
 * options alone. Returns false if `go_on` ended it. */
bool ds_null_thresholds(ds_null *null, ds_matcher *matcher, const ds_unit_columns *a,
                        const ds_unit_columns *b, uint64_t seed, double *const thresholds[2]);

/* One thread's time for a pair's match, and for its null. `rate` is that of ds_blas_rate. */
double ds_pair_seconds(size_t rows, size_t width, double rate);
double ds_null_seconds(ds_null_options options, size_t rows, size_t width, double rate);

#endif

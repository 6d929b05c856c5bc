/* Stage 1: the distances between a model's images, from which each RBF kernel is made tile by tile. */
#ifndef DIMSCOPE_METHOD_KERNEL_H
#define DIMSCOPE_METHOD_KERNEL_H

#include <stdint.h>

#include "dimscope/base/pool.h"
#include "dimscope/base/progress.h"

/* One row per image; all values finite. */
typedef struct {
    size_t rows, columns;
    /* Fills `out` with count×columns values. Called from the caller's thread only, several times a row. */
    bool (*read)(void *context, size_t first, size_t count, double *out, ds_error *err);
    void *context;
} ds_feature_source;

enum { DS_DISTANCE_BINS = 64 };

/* Of the pairs i<j whose rows differ, in the units of the features. For a large set they are estimated from
 * a sample of pairs that has every image in it. */
typedef struct {
    double median;
    double largest; /* the histogram's equal bins span 0 to this */
    uint64_t histogram[DS_DISTANCE_BINS];
    uint64_t identical_pairs; /* left out of the above */
    double median_error;      /* its standard error; 0 if all pairs were counted */
} ds_distance_summary;

typedef struct ds_distances ds_distances;

/* Keeps as many of the distances that a fit uses often as `memory` bytes hold (see ds_distance_budget) and
 * recomputes the rest at each use, with the same bits. Fails at once if `memory` is too small even for that.
 * `features` is not used after the call; `pool` may be NULL, and must outlive the result. */
ds_distances *ds_distances_new(const ds_feature_source *features, uint64_t memory, ds_pool *pool,
                               const ds_progress *progress, ds_error *err);
void ds_distances_free(ds_distances *distances);

/* Fails if all rows are identical. */
bool ds_distances_summarise(ds_distances *distances, ds_distance_summary *summary,
                            const ds_progress *progress, ds_error *err);

/* The whole RBF kernel of width `sigma`, rows×rows, for a sample that is small enough to hold it. */
bool ds_distances_kernel(ds_distances *distances, double sigma, float *out, ds_error *err);

#endif

/* Stages 1 and 2 of one model as a function from features to one serialisable result. It knows no store, so
 * a cluster's task runs the same code as a local job. */
#ifndef DIMSCOPE_COMPUTE_FITTING_H
#define DIMSCOPE_COMPUTE_FITTING_H

#include "base/buffer.h"
#include "dimscope/method/fit.h"
#include "solver/cost.h"

typedef struct {
    const char *cpu;               /* the OpenBLAS kernel that worked on it last */
    ds_distance_summary distances; /* the median is 0 until stage 1 has run */
    ds_fit fit;                    /* from ds_fit_start; all zero for stage 1 alone */
} ds_fitting;

/* Gets the work so far, after stage 1 and after each α but the last. Returning false ends the run. */
typedef struct {
    bool (*save)(void *context, const ds_fitting *fitting, ds_error *err);
    void *context;
} ds_fitting_saver;

/* Does what `fitting` still lacks. `saver` may be NULL. The workload says what kind of source it is.
 * Similarities have no stage 1 and nothing to save, and the α of their fit is NaN. */
bool ds_fitting_run(ds_fitting *fitting, const ds_feature_source *source, const ds_workload *workload,
                    ds_pool *pool, const ds_fitting_saver *saver, const ds_progress *progress, ds_error *err);

/* Raised when the bytes below change, so that older checkpoints are not resumed. */
enum { DS_FITTING_LAYOUT = 3 };

/* Appends to `out`. */
bool ds_fitting_encode(const ds_fitting *fitting, ds_buffer *out, ds_error *err);
/* The result is in `arena` and points into `bytes`, whose checksum the caller has verified. */
bool ds_fitting_decode(ds_fitting *fitting, const char *bytes, size_t size, ds_arena *arena, ds_error *err);

#endif

/* How much of a kernel some embeddings explain, as a whole and column by column. */
#ifndef DIMSCOPE_SOLVER_QUALITY_H
#define DIMSCOPE_SOLVER_QUALITY_H

#include "solver/observed.h"
#include "solver/remainder.h"

typedef struct {
    double explained;                       /* variance: the mean over the embeddings */
    double *delta_r2;                       /* count×rank; NaN if all pairs are equally similar */
    double explained_error, delta_r2_error; /* as in ds_bandwidth */
} ds_quality;

/* Takes one pass, which also finds the kernel's moments. `delta_r2` goes in `arena`. */
bool ds_quality_measure(ds_quality *quality, ds_operator *kernel, size_t count, const ds_panels *w,
                        ds_arena *arena, ds_error *err);

/* The same from estimates of the forms, with no pass unless those would leave a larger error than 5e-5. */
bool ds_quality_of_forms(ds_quality *quality, ds_operator *kernel, ds_form_estimates forms, size_t count,
                         const ds_panels *w, ds_arena *arena, ds_error *err);

/* The same from the band of a kernel in random order, as for a set of `images` of which its rows are a
 * sample. */
bool ds_quality_estimate(ds_quality *quality, const ds_operator *kernel, size_t images, size_t count,
                         const ds_panels *w, ds_arena *arena, ds_error *err);

/* The same on the observed entries alone. */
bool ds_quality_measure_observed(ds_quality *quality, const ds_observed *observed, size_t count,
                                 const ds_panels *w, ds_arena *arena, ds_error *err);

#endif

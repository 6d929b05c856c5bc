/* How alike models, and their dimensions, are. */
#ifndef DIMSCOPE_ANALYSIS_COMMON_PAIRS_H
#define DIMSCOPE_ANALYSIS_COMMON_PAIRS_H

#include "analysis/run.h"
#include "study/scores.h"

/* Model m's scores against each model of the run, in `arena`. They are NaN where there is no match. Model m
 * must have a fit. */
ds_peer_scores *ds_run_scores_against(const ds_run *run, size_t m, ds_arena *arena);
/* From the stored matches: for each model of the run, the mean over model m's dimensions of their
 * null-adjusted match in it. NaN for m itself, and where there is no match. */
bool ds_run_likeness(const ds_run *run, size_t m, double *row);
/* Some rows of model m's W, once its columns are centred, if that is asked, and have length 1 or 0. */
bool ds_read_unit_rows(const ds_run *run, size_t m, bool centred, size_t first, size_t count, float *out);
/* The cosines, or with `centred` Pearson's r, between all dimensions, laid out as by ds_triangle_at. A
 * dimension of no length has 0 with everything. Fails at once unless `copies` such triangles fit in memory.
 */
float *ds_run_cosines(ds_run *run, bool centred, size_t copies, const ds_progress *progress, ds_arena *arena);
/* Whether a dimension has no length once it is centred. */
bool ds_is_constant(const ds_dim_summary *dim);

#endif

/* Extends a fit to new pictures. A picture's loadings are the h ≥ 0 that minimises ‖k − Wh‖, where k holds
 * its RBF similarity to each fitted image. For those images that is the condition that the fit itself meets.
 */
#ifndef DIMSCOPE_METHOD_PROJECTION_H
#define DIMSCOPE_METHOD_PROJECTION_H

#include "dimscope/base/memory.h"
#include "dimscope/method/kernel.h"

typedef struct {
    ds_feature_source fitted;
    const float *w;
    size_t width;
    double sigma;
} ds_projection;

/* fresh->rows × width, in `arena`. Both sources have the same columns, and are read in pieces. */
double *ds_project(const ds_projection *projection, const ds_feature_source *fresh, ds_pool *pool,
                   const ds_progress *progress, ds_arena *arena, ds_error *err);

#endif

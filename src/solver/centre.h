/* Where the bulk of a model's rows lies. Distances are computed about a point there, since their rounding
 * errors grow with the rows' distance from it. */
#ifndef DIMSCOPE_SOLVER_CENTRE_H
#define DIMSCOPE_SOLVER_CENTRE_H

#include "dimscope/base/memory.h"
#include "dimscope/method/kernel.h"

/* How many rows ds_bulk_find holds at once. */
enum { DS_BULK_PROBES = 15 };

/* Medians over a few rows, so that neither a huge value nor a stray row moves them. */
typedef struct {
    double *centre; /* one value for each column */
    double radius;  /* a row's typical distance from it; 0 if those rows are all alike */
} ds_bulk;

bool ds_bulk_find(ds_bulk *bulk, const ds_feature_source *features, ds_arena *arena, ds_error *err);

/* The widest column is scaled to 2^40. Squared distances then stay below float32's 2^127, and those of rows
 * that are 2^80 times closer together keep their digits above its 2^-126. */
enum { DS_WIDEST_EXPONENT = 40, DS_MOST_EXPONENT_GAP = 80 };

/* How features become float32: (value − origin) / 2^exponent. */
typedef struct {
    double *origin;
    int exponent;
} ds_feature_frame;

/* Reads all rows, `run` at a time. Fails if a value is so large that float32 cannot hold it beside the rest.
 */
bool ds_feature_frame_find(ds_feature_frame *frame, const ds_feature_source *features, size_t run,
                           const ds_progress *progress, ds_arena *arena, ds_error *err);
/* Converts a row, and returns its sum of squares. */
float ds_feature_frame_apply(const ds_feature_frame *frame, size_t columns, const double *row, float *out);

#endif

/* wᵀSw without a pass over the kernel, from a renewed sketch and a sample of what that lacks. */
#ifndef DIMSCOPE_SOLVER_REMAINDER_H
#define DIMSCOPE_SOLVER_REMAINDER_H

#include "solver/sketch.h"

typedef struct {
    double *values;      /* for each matrix and column */
    double column_error; /* the largest standard error of one value */
    double total_error;  /* that of a matrix's sum, averaged over the matrices */
    double unseen;       /* the share of the variance that the matrices explain, but not of the sketch */
} ds_form_estimates;

/* For a kernel in random order, and `count` equally wide matrices. */
bool ds_remainder_forms(ds_form_estimates *forms, const ds_operator *kernel, const ds_sketch *sketch,
                        size_t count, const ds_panels *w, ds_arena *arena, ds_error *err);

#endif

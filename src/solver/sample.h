/* Steps on a weighted sample of the images, which cost a fraction of steps on all and lead to nearly the same
 * place. */
#ifndef DIMSCOPE_SOLVER_SAMPLE_H
#define DIMSCOPE_SOLVER_SAMPLE_H

#include "solver/sketch.h"

typedef struct {
    size_t rows; /* about how many to draw */
    size_t steps;
    size_t steps_before; /* that led to `w` */
} ds_sample_stage;

/* Fits the sketch on one sample for all `count` matrices, and extends each result to every image. */
bool ds_sample_fit(const ds_operator *kernel, const ds_sketch *sketch, ds_sample_stage stage, size_t count,
                   const ds_panels *w, ds_error *err);

#endif

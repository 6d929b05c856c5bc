/* The random matrices from which the seeds start. */
#ifndef DIMSCOPE_SOLVER_STARTS_H
#define DIMSCOPE_SOLVER_STARTS_H

#include "dimscope/method/fit_options.h"
#include "solver/operator.h"

/* Fills the first `rows` of each seed's `w`, at the scale of a kernel with these moments. With --seed 0, they
 * are the starts of pysrf's random_state 0, 1, … */
void ds_starts_draw(const ds_panels *w, size_t rows, const ds_operator *kernel,
                    const ds_kernel_moments *moments, const ds_fit_options *options);

#endif

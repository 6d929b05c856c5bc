/* The two ways from random starts to fitted embeddings. Each moves `count` matrices in place, and gives the
 * mean number of steps or sweeps that they took. */
#ifndef DIMSCOPE_METHOD_SOLVER_SOLVERS_H
#define DIMSCOPE_METHOD_SOLVER_SOLVERS_H

#include "sketch.h"

bool ds_solve_fast(ds_rbf *kernel, const ds_sketch *sketch, size_t count, const ds_panels *w, double *steps,
                   ds_error *err);
bool ds_solve_bsum(ds_rbf *kernel, size_t count, const ds_panels *w, double *sweeps, ds_error *err);

#endif

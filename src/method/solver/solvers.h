/* The two ways from random starts to fitted embeddings. Each moves the trial's `w` in place, and sets the
 * steps of its result. */
#ifndef DIMSCOPE_METHOD_SOLVER_SOLVERS_H
#define DIMSCOPE_METHOD_SOLVER_SOLVERS_H

#include "sketch.h"
#include "trial.h"

bool ds_solve_fast(ds_trial *trial, const ds_sketch *sketch, ds_error *err);
bool ds_solve_bsum(ds_trial *trial, ds_error *err);

#endif

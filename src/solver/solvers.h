/* The two ways from random starts to fitted embeddings. Each moves the trial's `w` in place, and sets the
 * steps of its result. */
#ifndef DIMSCOPE_SOLVER_SOLVERS_H
#define DIMSCOPE_SOLVER_SOLVERS_H

#include "solver/sketch.h"
#include "solver/trial.h"

bool ds_solve_fast(ds_alpha_trial *trial, const ds_sketch *sketch, ds_error *err);
bool ds_solve_bsum(ds_alpha_trial *trial, ds_error *err);

#endif

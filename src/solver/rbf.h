/* The kernel exp(−d²/2σ²) of some distances, where σ is α times their median. */
#ifndef DIMSCOPE_SOLVER_RBF_H
#define DIMSCOPE_SOLVER_RBF_H

#include "solver/distances.h"
#include "solver/operator.h"

/* A started operator in `arena`, without moments. `distances` must outlive it. */
ds_operator *ds_rbf_new(const ds_distances *distances, double alpha, double median, ds_meter *meter,
                        ds_arena *arena, ds_error *err);

/* What a pass over any such kernel costs. */
double ds_rbf_entry_work(const ds_distances *distances);

#endif

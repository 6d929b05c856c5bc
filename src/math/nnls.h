/* Non-negative least squares: the x ≥ 0 that minimises ‖Ax − b‖, from AᵀA and Aᵀb. */
#ifndef DIMSCOPE_MATH_NNLS_H
#define DIMSCOPE_MATH_NNLS_H

#include "dimscope/base/memory.h"

/* A workspace for one thread. */
typedef struct ds_nnls ds_nnls;

ds_nnls *ds_nnls_new(size_t most_unknowns, ds_arena *arena, ds_error *err);

/* `gram` is AᵀA (count × count), and may be singular. Returns ‖b‖² − ‖Ax − b‖², what the fit explains. */
double ds_nnls_solve(ds_nnls *nnls, size_t count, const double *gram, const double *products, double *x);

#endif

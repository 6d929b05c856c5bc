/* The errors E of WWᵀ on the observed entries of a kernel, and the gradient of a fit to them.
 *
 * Plain least squares fits their noise, and then predicts the other entries badly. So row i of the gradient
 * is (EW)ᵢ + λᵢwᵢ. The ridge λᵢ is in proportion to the errors' root mean square, as in the square-root lasso
 * (Belloni, Chernozhukov and Wang 2011), and vanishes where the fit is exact or the row has no gaps. A row
 * with gaps takes its diagonal entry as an upper bound. */
#ifndef DIMSCOPE_SOLVER_MISFIT_H
#define DIMSCOPE_SOLVER_MISFIT_H

#include "solver/observed.h"

/* A workspace. Pairs come in no useful order, so it holds the matrices row by row. */
typedef struct {
    const ds_observed *observed;
    size_t stride; /* the rank, rounded up to whole registers */
    float *w, *gradient;
    double *squares, *penalties; /* for each block */
} ds_misfit;

bool ds_misfit_start(ds_misfit *misfit, const ds_observed *observed, size_t rank, ds_arena *arena,
                     ds_error *err);

typedef struct {
    double squares;   /* ‖E‖² */
    double objective; /* what the gradient is of, in units of the errors' root mean square */
} ds_misfit_value;

/* Each row of the gradient is divided by a guess of its curvature as a share of that without gaps. `caution`
 * is a factor of that guess. */
ds_misfit_value ds_misfit_gradient(const ds_misfit *misfit, ds_panels w, ds_panels gradient, double caution);

/* The squared errors of the pairs i<j and of the diagonal, summed in double. */
typedef struct {
    double of_pairs, of_diagonal;
} ds_squared_errors;

/* `gains` is NULL, or gets how much the pairs' error would grow without each column. */
bool ds_misfit_measure(ds_squared_errors *errors, double *gains, const ds_observed *observed, ds_panels w,
                       ds_error *err);

#endif

/* Accelerated, preconditioned, projected gradient steps on ‖S − WWᵀ‖², for several seeds side by side. */
#ifndef DIMSCOPE_SOLVER_DESCENT_H
#define DIMSCOPE_SOLVER_DESCENT_H

#include "solver/misfit.h"

/* One seed on its way down. Sums over images are taken a chunk of them at a time, and then added in order. */
typedef struct {
    ds_panels w;
    ds_panels ahead;      /* Y during a step; between steps, the last change in w */
    ds_panels gradient;   /* free for other use between steps */
    ds_panels correction; /* E, of width 0 until the caller makes one */
    size_t steps;
    double explained; /* variance, at the start of the last step, as far as the sketch tells */

    size_t momentum_steps;
    bool is_calm;           /* the last gradient was far too small to call for a shorter step */
    bool is_ahead;          /* the last step has already made Y and `crossed` for the next */
    double caution;         /* see ds_misfit_gradient */
    ds_misfit_value misfit; /* at Y */
    float *crossed;         /* for each chunk, the columns of F, E and Y against those of Y */
    float *weights;         /* their sum over chunks, signed as in the gradient */
    float *hessian;         /* rank×rank */
    double *by_column;      /* for each chunk, the gradient's product with Y, then with itself, by column */
    double *uphill;         /* for each chunk */
} ds_seed;

typedef struct {
    const ds_operator *kernel;
    ds_panels factor; /* F; S is taken to be FFᵀ + EEᵀ, unless this has width 0 and S itself is used */
    const ds_observed *observed; /* NULL, or the only entries that count; then there is no F */
    size_t count;
    bool is_eager; /* momentum builds up three times as fast */

    ds_misfit misfit;
    ds_seed *seeds;
    float *scratch;
} ds_descent;

/* Fills the rest of a descent whose members up to `is_eager` are set. Each matrix in `w` is
 * moved in place; `steps` is 0 for a random start. */
bool ds_descent_start(ds_descent *descent, const ds_panels *w, size_t steps, ds_arena *arena, ds_error *err);
bool ds_descent_advance(ds_descent *descent, size_t steps, ds_error *err);
/* Takes steps from a start that is not random, one seed at a time for less memory. */
bool ds_descent_run(ds_descent descent, const ds_panels *w, size_t steps_before, size_t steps, ds_error *err);
/* The seeds' mean of `explained`. */
double ds_descent_explained(const ds_descent *descent);
/* Sets each seed's `gradient` to S times its `w`. */
bool ds_descent_multiply(const ds_descent *descent, ds_error *err);

/* From now on every step uses S itself. */
void ds_descent_drop_sketch(ds_descent *descent);

#endif

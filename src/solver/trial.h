/* The fit of all seeds to one kernel. */
#ifndef DIMSCOPE_SOLVER_TRIAL_H
#define DIMSCOPE_SOLVER_TRIAL_H

#include "dimscope/method/fit.h"
#include "solver/agreement.h"
#include "solver/quality.h"
#include "solver/search.h"

typedef struct {
    ds_operator *kernel;
    const ds_fit_options *options; /* but for its bandwidths */
    ds_shared_basis *basis;        /* may be NULL */
    double to_beat; /* skip the kernel, or stop early, if the harmonic mean will be below this */

    /* For a kernel in random order, which is the core of this one. */
    ds_operator *whole;
    double placing_work;

    const ds_observed *observed; /* of a kernel with gaps; ds_trial_run finds them */

    ds_arena arena;
    ds_bandwidth result; /* but for its α */
    bool has_begun;
    ds_sketch sketch;
    ds_solver_search search;
    ds_panels *w;            /* per seed */
    ds_arena *w_arenas;      /* NULL, or one for each seed, which holds its `w` for all of `whole` */
    ds_form_estimates forms; /* of a fit from landmarks */
    ds_quality quality;
    ds_seed_agreement agreement;
} ds_kernel_trial;

bool ds_trial_run(ds_kernel_trial *trial, ds_error *err);
void ds_trial_free(ds_kernel_trial *trial);

/* The start of a run on a kernel in random order, in parts; ds_trial_run goes on from there. */

/* Makes the sketch and starts the search. Leaves `has_begun` false if the kernel cannot win. */
bool ds_trial_begin(ds_kernel_trial *trial, ds_error *err);
/* Takes the search's next leg, and makes the result that of a trial which is dropped there. */
bool ds_trial_advance(ds_kernel_trial *trial, ds_error *err);

/* Instead of a run: fits the `observed` entries that the caller has set, and measures nothing. */
bool ds_trial_solve_observed(ds_kernel_trial *trial, ds_error *err);
/* Makes a fitted trial's embeddings, central seed and ΔR² those of `fit`. Uses up `w`. */
void ds_trial_keep(ds_kernel_trial *trial, ds_fit *fit);

/* The ways from random starts to fitted embeddings, for ds_trial_run. Each moves the trial's `w` in
 * place, and sets the steps of its result. Observed entries have no sketch. */
bool ds_solve_fast(ds_kernel_trial *trial, ds_sketch *sketch, ds_error *err);
bool ds_solve_from_landmarks(ds_kernel_trial *trial, ds_error *err); /* goes on with the search */
bool ds_solve_bsum(ds_kernel_trial *trial, ds_error *err);

#endif

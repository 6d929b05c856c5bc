/* The fit of all seeds at one bandwidth. */
#ifndef DIMSCOPE_SOLVER_TRIAL_H
#define DIMSCOPE_SOLVER_TRIAL_H

#include "dimscope/method/fit.h"
#include "solver/agreement.h"
#include "solver/sketch.h"

typedef struct {
    ds_rbf kernel; /* the caller sets what ds_rbf_start asks for */
    const ds_fit_options *options;
    ds_shared_basis *basis;
    double to_beat; /* skip the bandwidth, or stop it early, if its harmonic mean will be below this */

    ds_arena arena; /* the caller frees it */
    ds_bandwidth result;
    ds_panels *w;  /* per seed */
    double *forms; /* seeds×rank: wᵀSw */
    ds_seed_agreement agreement;
} ds_alpha_trial;

bool ds_trial_run(ds_alpha_trial *trial, ds_error *err);
/* Makes a fitted trial's embeddings, central seed and ΔR² those of `fit`. */
bool ds_trial_keep(ds_alpha_trial *trial, ds_fit *fit, ds_error *err);
/* Instead of a run. Of the trial, only the kernel need be set. */
bool ds_trial_measure_given(ds_alpha_trial *trial, ds_given_fit *given, ds_error *err);

#endif

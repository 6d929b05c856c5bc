#include "solver/race.h"

#include <math.h>

/* Explained variance is nearly final after 50 steps. Stability still rises: by a share of what it lacks, up
 * to a limit. */
typedef struct {
    double share, most_rise;
    double allowed_lag; /* for what the sample may get wrong */
    double doubt;       /* the further lag allowed for each unit of stability that is lacking */
} outlook;

/* After each leg. By the last one a sample ranks the bandwidths as all images would, so only the best goes
 * on. */
static const outlook OUTLOOKS[DS_MOST_LEGS] = {
    {0.75, 0.28, 0.015, 0.13}, {0.6, 0.19, 0.015, 0.06}, {0.4, 0.09, 0.01, 0.05},
    {0.25, 0.06, 0.01, 0.04},  {0.15, 0.04, 0.01, 0},    {0, 0, 0, 0},
};

static outlook outlook_of(const ds_kernel_trial *trial)
{
    return OUTLOOKS[trial->search.legs_done - 1];
}

static double expected_harmonic(const ds_kernel_trial *trial)
{
    outlook ahead = outlook_of(trial);
    double stability = trial->result.stability;
    double rise = fmin(ahead.share * (1 - stability), ahead.most_rise);

    return ds_harmonic_mean(stability + rise, trial->result.explained_variance);
}

double ds_race_mark(const ds_kernel_trial *trial)
{
    /* A flat sketch's seeds agree on the landmarks' accidents. */
    return ds_sketch_is_usable(&trial->sketch) ? expected_harmonic(trial) : 0;
}

static double allowed_lag(const ds_kernel_trial *trial)
{
    /* A flat sketch understates everything. */
    const double if_flat = 0.15, if_flat_at_last = 0.05;

    if (!ds_sketch_is_usable(&trial->sketch))
        return trial->search.legs_done == trial->search.plan.legs ? if_flat_at_last : if_flat;

    outlook ahead = outlook_of(trial);
    return ahead.allowed_lag + ahead.doubt * (1 - trial->result.stability);
}

bool ds_race_is_lost(const ds_kernel_trial *trial, double best)
{
    return expected_harmonic(trial) < best - allowed_lag(trial);
}

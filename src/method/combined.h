/* Lindsey and Issa's statistics across networks, each of which has a score, a metric and an accuracy. */
#ifndef DIMSCOPE_METHOD_COMBINED_H
#define DIMSCOPE_METHOD_COMBINED_H

#include <stdint.h>

#include "dimscope/base/error.h"
#include "math/inference.h"

/* No value is NaN. */
typedef struct {
    size_t count;
    double *score, *metric, *accuracy;
} ds_networks;

enum { DS_COMBINED_LEAST_NETWORKS = 7 };

/* The mean held-out ρ of the score with its regression on accuracy, with the metric and without it. */
typedef struct {
    double combined, alone;
} ds_combined;

/* A fifth of the networks, and at least three, are held out in each of 100 splits. NaN with too few. */
bool ds_combined_regression(const ds_networks *networks, uint64_t seed, ds_combined *result, ds_error *err);
/* The percentile interval of the metric's ρ with the score, from 1,000 resamples of the networks. */
bool ds_bootstrap_rho(const ds_networks *networks, uint64_t seed, ds_interval *interval, ds_error *err);

#endif

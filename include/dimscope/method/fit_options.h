/* What decides a fit. Needs no BLAS, so that the front end can check and describe a request. */
#ifndef DIMSCOPE_METHOD_FIT_OPTIONS_H
#define DIMSCOPE_METHOD_FIT_OPTIONS_H

#include <stddef.h>
#include <stdint.h>

#include "dimscope/base/error.h"

enum { DS_MAX_ALPHAS = 32, DS_MAX_SEEDS = 100, DS_MAX_RANK = 1000 };

typedef enum { DS_SOLVER_FAST, DS_SOLVER_BSUM } ds_solver;

typedef struct {
    size_t rank, seeds;
    uint64_t seed;
    ds_solver solver;
    size_t alpha_count;
    double alphas[DS_MAX_ALPHAS]; /* bandwidths, as multiples of the median distance */
    bool may_skip; /* an α that cannot win need not be fitted: true for the default grid only */
} ds_fit_options;

/* The paper's rank, seeds and grid, with the fast solver and seed 0. */
ds_fit_options ds_fit_defaults(void);
/* Fails with DS_USAGE, or with DS_FAILURE if the rank is not below `images`. */
bool ds_fit_options_check(const ds_fit_options *options, size_t images, ds_error *err);

#endif

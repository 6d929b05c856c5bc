/* Each target's ridge penalty, by exact leave-one-out, from its least-squares fit. */
#ifndef DIMSCOPE_MATH_PENALTY_H
#define DIMSCOPE_MATH_PENALTY_H

#include "dimscope/base/memory.h"
#include "math/ridge.h"

enum { DS_PENALTY_TILE = 128 };

/* On centred predictors U whose columns are orthogonal. */
typedef struct {
    size_t rows, axes, targets;
    const double *lengths; /* the squared length of each column; positive */
    const double *b;       /* axes × targets */
} ds_least_squares;

typedef struct ds_penalty_search ds_penalty_search;

ds_penalty_search *ds_penalty_search_new(const ds_least_squares *fit, ds_penalties penalties, ds_arena *arena,
                                         ds_error *err);
/* The next rows of U and of the residuals, which are both overwritten: a whole tile, except at the end. */
void ds_penalty_search_add(ds_penalty_search *search, size_t count, double *u, double *residuals);
/* The best penalty of each target; of equal ones, the smallest. */
const double *ds_penalty_search_end(const ds_penalty_search *search, ds_arena *arena, ds_error *err);

#endif

/* How often the cosines between a model's rows pick the odd one out that people picked. */
#ifndef DIMSCOPE_METHOD_ODD_ONE_OUT_H
#define DIMSCOPE_METHOD_ODD_ONE_OUT_H

#include <stdint.h>

#include "dimscope/base/memory.h"
#include "math/jackknife.h"

typedef struct {
    size_t concepts, count;
    const uint32_t *trials; /* three concepts each, the odd one last */
    /* As published. Otherwise a tie is worth what a guess among the tied pairs is, and chance is exactly 1/3.
     */
    bool ties_are_wrong;

    /* Set by ds_odd_one_out_plan. Concepts are the units, and all trials of the same three share a cell. */
    ds_sampling sampling;
    uint16_t *cell_of; /* per trial */
    double *sizes;     /* the trials of each unit, then of each cell */
} ds_odd_one_out;

bool ds_odd_one_out_plan(ds_odd_one_out *task, ds_arena *arena, ds_error *err);
/* x is concepts × width. `score` gets the accuracy with its deviations, and must start as 0. */
bool ds_odd_one_out_score(const ds_odd_one_out *task, const double *x, size_t width, double *score,
                          ds_error *err);

#endif

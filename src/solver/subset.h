/* Some rows of a feature source, as a source of their own. */
#ifndef DIMSCOPE_SOLVER_SUBSET_H
#define DIMSCOPE_SOLVER_SUBSET_H

#include "dimscope/base/memory.h"
#include "dimscope/method/kernel.h"

typedef struct {
    const ds_feature_source *whole;
    size_t count;
    size_t *rows; /* rising */
} ds_subset;

/* Every row is as likely as any other. All of them, if there are no more than `wanted`. */
bool ds_subset_draw(ds_subset *subset, const ds_feature_source *whole, size_t wanted, uint64_t seed,
                    ds_arena *arena, ds_error *err);
/* Valid while the subset is. */
ds_feature_source ds_subset_source(ds_subset *subset);

#endif

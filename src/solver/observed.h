/* The observed entries of a kernel that has gaps. A fit to them alone costs in proportion to their number,
 * and assumes nothing about the others. */
#ifndef DIMSCOPE_SOLVER_OBSERVED_H
#define DIMSCOPE_SOLVER_OBSERVED_H

#include "solver/operator.h"

typedef struct {
    const ds_operator *kernel; /* for its rows, diagonal and pool */
    size_t count;
    ds_pair *pairs; /* i<j, tile by tile */
    size_t *starts; /* of each tile's pairs, and their end */

    /* Set by ds_observed_describe. */
    size_t entries;            /* of the whole matrix: each pair twice, and the observed diagonal */
    size_t *per_row;           /* how many of them each row has */
    ds_kernel_moments moments; /* over the observed entries of the whole matrix */
    double pair_variation;     /* Σ (Sᵢⱼ − their mean)² over the pairs */
} ds_observed;

/* Described. A kernel without gaps gives all its pairs. */
bool ds_observed_collect(ds_observed *observed, const ds_operator *kernel, ds_arena *arena, ds_error *err);
/* Described: the pairs of `all` whose entry in `marks` is as wanted. */
bool ds_observed_select(ds_observed *observed, const ds_observed *all, const bool *marks, bool wanted,
                        ds_arena *arena, ds_error *err);

/* Calls `visit` for each pair, in order, with its index and its two rows. */
typedef void ds_pair_visitor(void *context, size_t index, size_t row, size_t column);
void ds_observed_visit(const ds_observed *observed, ds_pair_visitor *visit, void *context);

/* The pairs of one tile. */
static inline ds_pair_run ds_observed_tile(const ds_observed *observed, ds_tile_place place)
{
    const size_t *start = observed->starts + ds_tile_index(place);
    return (ds_pair_run){observed->pairs + start[0], start[1] - start[0]};
}

#endif

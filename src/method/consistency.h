/* How much of each column's variance the labels of its rows explain, with the labels dealt out in many ways.
 * Needs no BLAS. */
#ifndef DIMSCOPE_METHOD_CONSISTENCY_H
#define DIMSCOPE_METHOD_CONSISTENCY_H

#include <stddef.h>
#include <stdint.h>

#include "dimscope/base/error.h"

/* Labels as groups of consecutive places. A centred column of length 1 has explained the sum, over groups, of
 * its squared weighted sum. That is η² with a group for each class, weighted by 1/√size, and r² with one
 * group that is weighted by the centred amounts at length 1. */
typedef struct {
    size_t places, group_count;
    size_t *ends; /* of each group */
    float *weights;
} ds_label_design;

/* Each of `count` deals lists the row of W (places × width) for each place. The share of column k under deal
 * d goes to shares[d * stride + k], and is 0 for a constant column. */
bool ds_explained_by_deals(const ds_label_design *design, const float *w, size_t width, const uint32_t *deals,
                           size_t count, float *shares, size_t stride, ds_error *err);

#endif

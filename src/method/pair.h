/* The one-to-one match of two embeddings' columns by squared cosine. */
#ifndef DIMSCOPE_METHOD_PAIR_H
#define DIMSCOPE_METHOD_PAIR_H

#include "dimscope/method/universality.h"
#include "math/assign.h"

/* ds_match_embeddings in steps, for many pairs. */

/* An embedding whose columns have length 1 or 0. */
typedef struct {
    size_t rows, width;
    const float *values;
} ds_unit_columns;

/* Scales `w` in place. */
ds_unit_columns ds_make_unit_columns(float *w, size_t rows, size_t width);
void ds_unit_column_sums(const ds_unit_columns *columns, double *sums);

/* One thread's workspace, and the last match that was made in it. */
typedef struct {
    size_t width[2];
    int32_t *partner[2]; /* per column of each side */
    double *cos2[2];

    float *cosines;  /* width[0] × width[1] */
    double *squares; /* of those */
    float *gathered;
    ds_assigner *assigner;
} ds_matcher;

/* For embeddings of up to `most` columns. */
bool ds_matcher_start(ds_matcher *matcher, size_t most, ds_arena *arena, ds_error *err);
uint64_t ds_matcher_bytes(size_t most);

/* Fills in `width` and `cosines`. `order` is NULL, or the row of `b` to set against each row of `a`. */
void ds_matcher_compare(ds_matcher *matcher, const ds_unit_columns *a, const ds_unit_columns *b,
                        const uint32_t *order);
/* Fills in `partner` and `cos2` from those. `again`: the cosines are close to the last ones. */
void ds_matcher_assign(ds_matcher *matcher, bool again);
void ds_matcher_copy_side(const ds_matcher *matcher, size_t side, int32_t *partner, double *cos2);

#endif

/* A given matrix in memory, and its similarities as a kernel. */
#ifndef DIMSCOPE_SOLVER_TRIANGLE_H
#define DIMSCOPE_SOLVER_TRIANGLE_H

#include "solver/matrix.h"
#include "solver/operator.h"

typedef struct {
    size_t rows;
    float *tiles;  /* padded; squared distances or similarities, and infinity where unobserved */
    int exponent;  /* the given values were divided by 2 to this power */
    bool complete; /* every pair and the whole diagonal are observed */
} ds_triangle;

/* Checks the matrix too. */
bool ds_triangle_read(ds_triangle *triangle, const ds_feature_source *matrix, ds_source_kind kind,
                      const ds_progress *progress, ds_arena *arena, ds_error *err);

/* A started operator in `arena`, without moments. The exponent of similarities is even. */
ds_operator *ds_similarities_new(const ds_triangle *triangle, ds_pool *pool, ds_meter *meter, ds_arena *arena,
                                 ds_error *err);

#endif

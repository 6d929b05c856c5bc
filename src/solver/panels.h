/* Tall float32 matrices with a row for each image, stored as panels. Rows past the last image are zero. */
#ifndef DIMSCOPE_SOLVER_PANELS_H
#define DIMSCOPE_SOLVER_PANELS_H

#include "dimscope/base/memory.h"
#include "dimscope/base/pool.h"
#include "solver/vectors.h"

/* How many pieces of this size it takes to hold `count`. */
static inline size_t ds_pieces(size_t count, size_t piece)
{
    return (count + piece - 1) / piece;
}

/* `count`, rounded up to a multiple of DS_LANES. */
static inline size_t ds_whole_lines(size_t count)
{
    return ds_pieces(count, DS_LANES) * DS_LANES;
}

static inline float *ds_panel(ds_panels matrix, size_t index)
{
    return matrix.values ? matrix.values + index * matrix.stride : NULL;
}

static inline float *ds_panels_at(ds_panels matrix, size_t row, size_t column)
{
    return ds_panel(matrix, row / DS_LANES) + column * DS_LANES + row % DS_LANES;
}

/* A view of the panels from `first` on, `most` at most. */
static inline ds_panels ds_panels_part(ds_panels matrix, size_t first, size_t most)
{
    matrix.values = ds_panel(matrix, first);
    matrix.count = DS_MIN(most, matrix.count - first);
    return matrix;
}

/* All zero. The width may be lowered later, and raised again up to this. */
bool ds_panels_new(ds_panels *matrix, size_t rows, size_t width, ds_arena *arena, ds_error *err);
/* `count` such matrices. */
ds_panels *ds_panels_new_set(size_t count, size_t rows, size_t width, ds_arena *arena, ds_error *err);
void ds_panels_clear(ds_panels matrix);
void ds_panels_copy(ds_panels out, ds_panels in);

/* out (a.width×b.width) = aᵀb, summed in double. */
bool ds_panels_cross(double *out, ds_panels a, ds_panels b, ds_pool *pool, ds_error *err);
/* Column j of `out` becomes (or with `add` gains) the columns of `in`, weighted by row j of `weights`, which
 * is out.width×in.width. */
bool ds_panels_mix(ds_panels out, ds_panels in, const double *weights, bool add, ds_pool *pool,
                   ds_error *err);

typedef struct {
    size_t kept;
    double lowest; /* of all eigenvalues */
} ds_spectrum;

/* Replaces a symmetric n×n matrix by `kept` rows: its eigenvectors by falling eigenvalue, each divided by
 * the root of that. Leaves out eigenvalues up to `least`, or up to `share` of the largest. */
bool ds_inverse_root(double *matrix, size_t n, double least, double share, ds_spectrum *spectrum,
                     ds_error *err);

#endif

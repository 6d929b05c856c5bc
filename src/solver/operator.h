/* The kernel as the solver sees it: a symmetric matrix S with a row for each image and entries up to about 1,
 * which need exist only a tile at a time. A kind of kernel supplies its tiles; this makes products and sums
 * of them. */
#ifndef DIMSCOPE_SOLVER_OPERATOR_H
#define DIMSCOPE_SOLVER_OPERATOR_H

#include "solver/meter.h"
#include "solver/tiles.h"

/* A tile of S has a panel for each DS_LANES images of `across`, with a line for each image of `down`. */
typedef struct {
    ds_tile_place place; /* down ≤ across */
    float shift;
    ds_panels values; /* gets S − shift, and 0 where there is no pair */
    ds_sums *sums;    /* NULL, or gains what `values` got */
} ds_tile_request;

/* Over all entries of S. */
typedef struct {
    ds_sums about_typical; /* of S − typical */
    double mean;
    double squares;   /* ‖S‖² */
    double variation; /* ‖S − mean‖² */
} ds_kernel_moments;

ds_kernel_moments ds_kernel_moments_of(ds_sums about_typical, double typical, double entries);

typedef struct {
    size_t rows;
    const uint32_t *order; /* NULL, or the image in each row, at random */
    /* Any thread of the pool may call, and gets the same bits. */
    void (*fill)(const void *source, const ds_tile_request *request, size_t thread);
    const void *source;
    const float *diagonal; /* infinity where unobserved */
    const float
        *gaps; /* NULL, or stored tiles with infinity for each unobserved entry; see solver/observed.h */
    bool semidefinite; /* known to be so; any other kernel is taken to be, until a product shows otherwise */
    float typical;     /* near most entries; sums are taken about it, to keep their digits */
    double entry_work; /* what a pass costs for each entry, before any product */
    ds_pool *pool;
    ds_meter *meter; /* may be NULL */

    /* Set by ds_operator_start. */
    const ds_vectors *vectors;
    float *scratch; /* two tiles for each thread */

    /* Set by ds_operator_find_moments. */
    ds_kernel_moments moments;
} ds_operator;

bool ds_operator_start(ds_operator *kernel, ds_arena *arena, ds_error *err);
/* Takes one pass. */
bool ds_operator_find_moments(ds_operator *kernel, ds_error *err);
/* From the band of a kernel in random order. */
bool ds_operator_estimate_moments(ds_operator *kernel, ds_error *err);

static inline size_t ds_operator_image(const ds_operator *kernel, size_t row)
{
    return kernel->order ? kernel->order[row] : row;
}

/* out[i] = S·in[i] for `count` matrices, in one pass. */
bool ds_operator_multiply(const ds_operator *kernel, size_t count, const ds_panels *out, const ds_panels *in,
                          ds_error *err);
/* out = S·in, in a pass that also finds the moments. They lose digits where the entries are all alike. */
bool ds_operator_multiply_and_sum(ds_operator *kernel, ds_panels out, ds_panels in, ds_error *err);
/* out = S·in, for as many of S's first rows as `out` has, and of its first columns as `in` has. Each has
 * whole blocks, or all rows. */
bool ds_operator_multiply_corner(const ds_operator *kernel, ds_panels out, ds_panels in, ds_error *err);
/* wᵀSw for each column w of `count` equally wide matrices, at half the cost of a product. `moments` is NULL,
 * or gets the kernel's. */
bool ds_operator_forms(const ds_operator *kernel, size_t count, const ds_panels *w, double *forms,
                       ds_kernel_moments *moments, ds_error *err);
/* ‖S − WWᵀ‖², from the forms of W's columns and WᵀW. */
double ds_operator_residual(const ds_operator *kernel, size_t rank, const double *forms, const double *gram);

/* The tile of S between any two blocks. Valid until the thread's next call. */
ds_panels ds_operator_tile(const ds_operator *kernel, ds_tile_place place, size_t thread);
/* Adds the product of such a tile with the block `down` of a matrix to the block `across` of another. */
void ds_operator_apply(const ds_operator *kernel, ds_panels out, ds_panels tile, ds_panels in);
/* All of S, image by image. */
void ds_operator_write(const ds_operator *kernel, float *out);

#endif

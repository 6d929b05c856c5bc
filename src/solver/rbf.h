/* The kernel S of one bandwidth, which exists only a tile at a time. */
#ifndef DIMSCOPE_SOLVER_RBF_H
#define DIMSCOPE_SOLVER_RBF_H

#include "solver/tiles.h"

typedef struct {
    const ds_distances *distances;
    double alpha, median;
    float scale;   /* S = 2^(scale·squared distance) */
    float typical; /* S at the median distance; sums are taken about it, to keep their digits */
    ds_sums about_typical;
    double mean, squares, variation; /* over all N² entries: ‖S‖² and ‖S − mean‖² */
    float *scratch;                  /* two tiles for each thread */

    const ds_progress *progress;
    double work_done, work_expected; /* in floating-point operations */
} ds_rbf;

/* Fills the rest of a kernel whose distances, alpha, median, progress and work_expected are set: one pass. */
bool ds_rbf_start(ds_rbf *kernel, ds_arena *arena, ds_error *err);
/* The `scale` of a kernel of width `sigma`. */
float ds_rbf_scale(const ds_distances *distances, double sigma);
/* Counts work towards the progress of this bandwidth. Fails if cancelled. */
bool ds_rbf_spend(ds_rbf *kernel, double work, ds_error *err);
/* Corrects the guess of the work left, without moving the progress shown. */
void ds_rbf_expect(ds_rbf *kernel, double work);

/* The tile of S between any two blocks: a panel for each DS_LANES images of `across`, with a line for each
 * image of `down`. Valid until the thread's next call. */
ds_panels ds_rbf_tile(const ds_rbf *kernel, size_t down, size_t across, size_t thread);
/* Adds the product of such a tile with the block `down` of a matrix to the block `across` of another. */
void ds_rbf_apply(const ds_rbf *kernel, ds_panels out, ds_panels tile, ds_panels in);

/* out[i] = S·in[i] for `count` matrices, in one pass. */
bool ds_rbf_multiply(ds_rbf *kernel, size_t count, const ds_panels *out, const ds_panels *in, ds_error *err);
/* wᵀSw for each column w of `count` equally wide matrices, at half the cost of a product. */
bool ds_rbf_forms(ds_rbf *kernel, size_t count, const ds_panels *w, double *forms, ds_error *err);
/* ‖S − WWᵀ‖², from the forms of W's columns and WᵀW. */
double ds_rbf_residual(const ds_rbf *kernel, size_t rank, const double *forms, const double *gram);

#endif

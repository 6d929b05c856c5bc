/* Low-rank stand-ins for the kernel, by the Nyström method (Tropp, Yurtsever, Udell and Cevher 2017). */
#ifndef DIMSCOPE_SOLVER_SKETCH_H
#define DIMSCOPE_SOLVER_SKETCH_H

#include "solver/operator.h"

/* S ≈ FFᵀ, and S − FFᵀ is positive semidefinite. */
typedef struct {
    ds_panels factor; /* F: orthogonal columns, without those too faint to matter */
    ds_panels basis;  /* of a renewed sketch: orthonormal columns Q for which FFᵀQ = SQ */
    size_t width;     /* what was asked for */
    double *values;   /* the leading eigenvalues of S or a little less, falling; 0 where they are noise */
    double noise;     /* eigenvalues below this cannot be trusted in float32 */
    double unseen;    /* the share of the kernel's variance that FFᵀ lacks */
    bool flat;        /* the spectrum falls too slowly for F to tell the leading directions from the rest */
    bool indefinite;  /* a product has shown that S is not positive semidefinite, so none of this holds */
} ds_sketch;

static inline bool ds_sketch_is_usable(const ds_sketch *sketch)
{
    return !sketch->flat && !sketch->indefinite;
}

/* The leading directions of one kernel, which serve the sketches of all kernels that are much like it. They
 * are found when the first sketch asks. Start with the guide alone, and free the arena. */
typedef struct {
    const ds_operator *guide;
    ds_arena arena;
    ds_panels columns;
} ds_shared_basis;

/* The kernel has its moments. With a NULL `shared`, it finds its own directions. A kernel in random order is
 * sketched from the columns of its landmarks alone. */
bool ds_sketch_make(ds_sketch *sketch, const ds_operator *kernel, size_t rank, ds_shared_basis *shared,
                    ds_arena *arena, ds_error *err);

/* Makes the sketch anew with one product by the whole kernel, so that it is exact on the directions that
 * `count` embeddings use most. The kernel's moments become exact too. */
bool ds_sketch_renew(ds_sketch *sketch, ds_operator *kernel, size_t count, const ds_panels *w,
                     ds_arena *arena, ds_error *err);

/* No embedding of this rank explains more of the variance. `sketch` may be NULL, for a looser bound. */
double ds_variance_bound(const ds_operator *kernel, const ds_sketch *sketch, size_t rank);

/* Makes `correction`, with room for w.width columns, an E for which (FFᵀ + EEᵀ)·w = S·w. `product` holds S·w,
 * and is overwritten. May find the kernel indefinite. */
bool ds_sketch_correct(ds_sketch *sketch, const ds_operator *kernel, ds_panels w, ds_panels product,
                       ds_panels *correction, ds_error *err);

#endif

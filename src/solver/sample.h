/* A weighted sample of the images. Steps on it cost a fraction of steps on all, and lead to nearly the same
 * place. */
#ifndef DIMSCOPE_SOLVER_SAMPLE_H
#define DIMSCOPE_SOLVER_SAMPLE_H

#include "dimscope/method/fit_options.h"
#include "solver/sketch.h"

typedef struct {
    ds_arena arena;
    size_t size, seeds;
    size_t *rows;
    float *scales;
    ds_panels factor; /* the sketch's, weighted */
    ds_panels *w;     /* per seed, weighted likewise */
} ds_sample;

/* Draws about `wanted` of the kernel's rows, with loadings of 0. Free the arena, also after a failure. */
bool ds_sample_draw(ds_sample *drawn, const ds_operator *kernel, const ds_sketch *sketch, size_t wanted,
                    const ds_fit_options *options, ds_error *err);

/* Takes the loadings from those of all images. */
void ds_sample_take(const ds_sample *drawn, const ds_panels *w);
/* Weights loadings that were written without weights. */
void ds_sample_weigh(const ds_sample *drawn);

/* Predicts each seed's loadings for any rows of the sketch's factor, weighted or not. Some come out negative,
 * which the next step mends. */
bool ds_sample_extend(const ds_sample *drawn, ds_panels factor, const ds_panels *w, ds_pool *pool,
                      ds_error *err);

#endif

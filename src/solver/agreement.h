/* How well the seeds of one bandwidth agree. */
#ifndef DIMSCOPE_SOLVER_AGREEMENT_H
#define DIMSCOPE_SOLVER_AGREEMENT_H

#include <stdint.h>

#include "solver/panels.h"

typedef struct {
    size_t central;   /* the seed with the highest mean matched correlation to the others */
    double stability; /* NaN for one seed */
    int32_t *partner; /* seeds×rank: each seed's column for each column of the central seed */
} ds_seed_agreement;

/* `partner` goes in `arena`. */
bool ds_agreement_measure(ds_seed_agreement *agreement, size_t rows, size_t seeds, const ds_panels *w,
                          ds_pool *pool, ds_arena *arena, ds_error *err);

/* What α* maximises: 0 unless both are positive, and NaN if the stability is. */
double ds_harmonic_mean(double stability, double explained);

#endif

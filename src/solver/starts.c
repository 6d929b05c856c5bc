#include "solver/starts.h"

#include <gsl/gsl_rng.h>
#include <math.h>

#include "base/small.h"

/* As NumPy's RandomState.rand makes it, from 53 bits. */
static double draw_uniform(gsl_rng *twister)
{
    uint64_t high = gsl_rng_get(twister) >> 5;
    uint64_t low = gsl_rng_get(twister) >> 6;
    return (double)(high << 26 | low) * 0x1p-53;
}

/* The mean, which the start is to have, unless negative entries leave too little of it. */
static double typical_entry(const ds_operator *kernel, const ds_kernel_moments *moments)
{
    const double least_share = 0.01;

    if (kernel->semidefinite)
        return moments->mean;
    return fmax(moments->mean, least_share * sqrt(moments->variation) / (double)kernel->rows);
}

void ds_starts_draw(const ds_panels *w, size_t rows, const ds_operator *kernel,
                    const ds_kernel_moments *moments, const ds_fit_options *options)
{
    ds_arena arena = {0};
    gsl_rng twister = {gsl_rng_mt19937, ds_small_alloc(&arena, 1, gsl_rng_mt19937->size)};
    uint64_t first_state = (options->seed ^ options->seed >> 32) * DS_MAX_SEEDS;
    double top = sqrt(typical_entry(kernel, moments) / (double)options->rank);

    for (size_t seed = 0; seed < options->seeds; seed++) {
        /* GSL reads the low 32 bits, but replaces a seed of 0. */
        gsl_rng_set(&twister, (first_state + seed) | 1UL << 32);

        for (size_t row = 0; row < rows; row++)
            for (size_t j = 0; j < options->rank; j++)
                *ds_panels_at(w[seed], row, j) = (float)(draw_uniform(&twister) * top);
    }

    ds_arena_free(&arena);
}

/* Stage 2: symmetric non-negative factorisation of a model's kernel, and the choice of its bandwidth. */
#ifndef DIMSCOPE_METHOD_FIT_H
#define DIMSCOPE_METHOD_FIT_H

#include "dimscope/base/memory.h"
#include "dimscope/method/fit_options.h"
#include "dimscope/method/kernel.h"

/* A skipped α cannot win. A dropped one lost on a sample of the images, and has the measures from there. */
typedef enum { DS_ALPHA_PENDING, DS_ALPHA_FITTED, DS_ALPHA_SKIPPED, DS_ALPHA_DROPPED } ds_alpha_state;

/* The measures are NaN unless fitted or dropped; with one seed, stability and harmonic are NaN even then. */
typedef struct {
    double alpha;
    ds_alpha_state state;
    double stability, explained_variance, harmonic;
    double steps;  /* the seeds' mean: steps of the fast solver, or sweeps of bsum */
    size_t sample; /* how many images a dropped α was fitted on; otherwise 0 */
    /* Standard errors of what was estimated from a sample of pairs, and otherwise 0. */
    double variance_error;
    double delta_r2_error; /* the largest of any column */
} ds_bandwidth;

/* A result, and until no α is pending a checkpoint, in which the last four fields are the best so far. */
typedef struct {
    size_t images, rank, seeds, alpha_count;
    ds_bandwidth *curve; /* in the order of the options' list */
    size_t best;         /* α* as an index into `curve`; DS_NONE before any is fitted */
    size_t central;      /* the seed to keep */
    float *embeddings;   /* seeds×images×rank; every seed's columns are aligned with the central seed's */
    double *delta_r2;    /* of each column of the central seed, falling */
} ds_fit;

/* Checks the options, and makes a fit in `arena` with every α pending. To resume, copy a checkpoint made with
 * the same features and options over it. */
bool ds_fit_start(ds_fit *fit, size_t images, const ds_fit_options *options, ds_arena *arena, ds_error *err);

/* Gets the fit after each α that was fitted, and after some were dropped, while others are still pending.
 * Returning false ends the run. */
typedef struct {
    bool (*save)(void *context, const ds_fit *fit, ds_error *err);
    void *context;
} ds_fit_checkpoint;

/* Settles every pending α, on the pool of `distances`. `median` is that of ds_distances_summarise, fresh or
 * stored; `checkpoint` may be NULL. The result has the same bits at any thread count and memory budget, and
 * however often the run was resumed. */
bool ds_fit_run(ds_fit *fit, ds_distances *distances, double median, const ds_fit_options *options,
                const ds_fit_checkpoint *checkpoint, const ds_progress *progress, ds_error *err);

/* An embedding that was fitted elsewhere, to the kernel of this α and median distance. */
typedef struct {
    double alpha, median;
    size_t rank;
    const float *w;                       /* images×rank */
    double explained_variance, *delta_r2; /* the results; the caller gives room for one per column */
    double delta_r2_error;                /* a result too, as in ds_bandwidth */
} ds_given_fit;

bool ds_fit_measure(ds_given_fit *given, ds_distances *distances, const ds_progress *progress, ds_error *err);

#endif

/* Stage 3, from store to store. */
#ifndef DIMSCOPE_COMPUTE_MATCH_MATCH_H
#define DIMSCOPE_COMPUTE_MATCH_MATCH_H

#include "dimscope/base/pool.h"
#include "study/study.h"

typedef struct {
    ds_match_recipe recipe; /* complete */
    /* NULL, or a flag per model of the study: treat its pairs, nulls and ceiling as missing. An estimate
     * also counts a flagged model that has no fit yet, as if it had one with other seeds. */
    const bool *again;
    uint64_t memory;
} ds_match_request;

/* The paper's settings, with the null that suits this many images. */
ds_match_recipe ds_match_default_recipe(size_t images);

/* Brings the scores of every fitted model at the study's rank up to date. A model without peers gets scores
 * with a ceiling only. Reuses every stored pair, null and ceiling that still holds. */
bool ds_match_run(const ds_study *study, const ds_match_request *request, ds_pool *pool,
                  const ds_progress *progress, ds_error *err);

/* `rate` is one thread's sgemm speed, in operations a second. */
bool ds_match_estimate(const ds_study *study, const ds_match_request *request, size_t threads, double rate,
                       double *seconds, uint64_t *bytes, ds_error *err);

#endif

/* Naming the fits of a store. */
#ifndef DIMSCOPE_MEANING_NAMING_H
#define DIMSCOPE_MEANING_NAMING_H

#include "dimscope/base/pool.h"
#include "study/study.h"

/* Names each fit, at any rank, that has no names from the labels, pictures and words that the store has now.
 * Publishes a few fits at a time. The pool may be NULL. */
bool ds_names_renew(ds_store *store, ds_pool *pool, const ds_progress *progress, ds_error *err);

typedef struct {
    bool is_due;
    double seconds;
    uint64_t bytes;
} ds_naming_cost;

/* Of naming the study's fits that await it, and `new_fits` more. `rate` is from ds_blas_rate. */
ds_naming_cost ds_naming_estimate(const ds_study *study, size_t new_fits, size_t threads, double rate);

#endif

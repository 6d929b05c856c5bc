/* Naming the fits of a store. */
#ifndef DIMSCOPE_MEANING_NAMING_H
#define DIMSCOPE_MEANING_NAMING_H

#include "dimscope/base/pool.h"
#include "study/study.h"

/* Names each fit, at any rank, that has no names from the labels, pictures and words that the store has now.
 * Publishes a few fits at a time. The names are the same at any `memory`. The pool may be NULL. */
bool ds_names_renew(ds_store *store, uint64_t memory, ds_pool *pool, const ds_progress *progress,
                    ds_error *err);

typedef struct {
    bool is_due;
    double seconds;
    uint64_t bytes;
} ds_naming_cost;

typedef struct {
    size_t new_fits; /* beside the study's that await it */
    size_t threads;
    uint64_t memory;
    double rate; /* from ds_blas_rate */
} ds_naming_request;

/* Fails if the memory is too little. */
bool ds_naming_estimate(const ds_study *study, const ds_naming_request *request, ds_naming_cost *cost,
                        ds_error *err);

#endif

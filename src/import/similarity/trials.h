/* Odd-one-out trials as similarities. */
#ifndef DIMSCOPE_IMPORT_SIMILARITY_TRIALS_H
#define DIMSCOPE_IMPORT_SIMILARITY_TRIALS_H

#include "dimscope/method/kernel.h"
#include "store/triplets.h"

/* For each pair of images, the share of the trials that showed both in which neither was the odd one. Pairs
 * that were never shown are NaN, and so is the diagonal. Lives as long as `arena`. */
bool ds_trials_source(ds_feature_source *source, ds_store *store, const ds_triplets_record *triplets,
                      size_t images, ds_arena *arena, ds_error *err);

#endif

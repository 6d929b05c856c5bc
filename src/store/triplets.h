/* Odd-one-out trials. A store has one set of them, under the key 0. */
#ifndef DIMSCOPE_STORE_TRIPLETS_H
#define DIMSCOPE_STORE_TRIPLETS_H

#include "store/record.h"

/* Three different concepts, the odd one last. Stored as it stands. */
typedef struct {
    uint32_t concept[3];
} ds_triplet;

typedef struct {
    ds_key key;
    ds_provenance made; /* inputs: a hash of the trials and of `rows`, for results that depend on them */
    const char *source;
    size_t concept_count;
    uint32_t *rows; /* the image of the main set that stands for each concept */
    size_t count;
    ds_blob trials;
} ds_triplets_record;

extern const ds_record_type ds_triplets_type;

/* Trials first..first+count-1. */
bool ds_triplets_read(ds_store *store, const ds_triplets_record *triplets, size_t first, size_t count,
                      ds_triplet *out, ds_error *err);

#endif

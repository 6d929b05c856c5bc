/* The universality that a release's ratings table gives, kept so that a match can be checked against it. */
#ifndef DIMSCOPE_STORE_PUBLISHED_H
#define DIMSCOPE_STORE_PUBLISHED_H

#include "store/record.h"

typedef struct {
    DS_KEYED_BY(model, rank);
    uint64_t fit; /* w.hash of the embedding that it is for */
    size_t width;
    double *universality; /* NaN for a dimension that the table lacks */
} ds_published_record;

extern const ds_record_type ds_published_type;

#endif

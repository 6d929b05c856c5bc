/* The difference between two models' universality, over the same peers. */
#ifndef DIMSCOPE_ANALYSIS_CONTRAST_DIFFERENCE_H
#define DIMSCOPE_ANALYSIS_CONTRAST_DIFFERENCE_H

#include "analysis/run.h"
#include "math/satterthwaite.h"

enum { DS_LEAST_PEERS = 3 };

typedef struct {
    const char *name;
    double scores[2]; /* each model's mean adjusted match in it */
} ds_common_peer;

typedef struct {
    size_t peer_count; /* networks */
    ds_common_peer *peers;
    double universality[2]; /* over those; NaN without any */
    ds_inferred test;       /* of the first less the second; only a value with too few peers */
} ds_difference;

/* `pair` has their positions in the run. */
bool ds_run_difference(ds_run *run, const size_t pair[2], ds_difference *difference);

#endif

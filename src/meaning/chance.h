/* Whether a dimension's best candidate fits better than the best of them all would with its images shuffled.
 */
#ifndef DIMSCOPE_MEANING_CHANCE_H
#define DIMSCOPE_MEANING_CHANCE_H

#include "meaning/candidates.h"

enum { DS_SHUFFLES_AT_ONCE = 33 };

typedef struct {
    const float *values; /* centred and of unit length; image i has values[i * stride] */
    size_t stride;
    ds_extremes extremes;
    uint64_t seed;
} ds_loadings;

/* True for at most 2 in 100 dimensions that have nothing to do with the images. Threads may call it at once.
 */
bool ds_beats_chance(const ds_candidates *candidates, const ds_loadings *loadings, double strength,
                     bool *beats, ds_error *err);

#endif

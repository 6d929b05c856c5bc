/* Seeded random numbers (SplitMix64: Steele, Lea and Flood 2014), the same on every machine. */
#ifndef DIMSCOPE_BASE_RANDOM_H
#define DIMSCOPE_BASE_RANDOM_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} ds_random;

/* Different streams of one seed are unrelated, so each task can have its own. */
ds_random ds_random_start(uint64_t seed, uint64_t stream);
uint64_t ds_random_next(ds_random *random);
/* On [0, 1). */
double ds_random_uniform(ds_random *random);
double ds_random_normal(ds_random *random);
/* On [0, bound). */
uint32_t ds_random_below(ds_random *random, uint32_t bound);
void ds_random_shuffle(ds_random *random, uint32_t *items, size_t count);

#endif

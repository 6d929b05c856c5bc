#include "base/random.h"

#include <math.h>

#include "base/hash.h"

ds_random ds_random_start(uint64_t seed, uint64_t stream)
{
    return (ds_random){ds_hash_number(seed, stream)};
}

uint64_t ds_random_next(ds_random *random)
{
    uint64_t z = random->state += 0x9E3779B97F4A7C15U;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBU;
    return z ^ (z >> 31);
}

double ds_random_uniform(ds_random *random)
{
    return (double)(ds_random_next(random) >> 11) * 0x1p-53;
}

double ds_random_normal(ds_random *random)
{
    double radius = sqrt(-2 * log(1 - ds_random_uniform(random)));
    return radius * cos(2 * M_PI * ds_random_uniform(random));
}

uint32_t ds_random_below(ds_random *random, uint32_t bound)
{
    return (uint32_t)(((unsigned __int128)ds_random_next(random) * bound) >> 64);
}

void ds_random_shuffle(ds_random *random, uint32_t *items, size_t count)
{
    for (size_t left = count; left > 1; left--) {
        uint32_t chosen = ds_random_below(random, (uint32_t)left), item = items[chosen];
        items[chosen] = items[left - 1];
        items[left - 1] = item;
    }
}

/* The exact median in constant memory. Non-negative floats sort as their bits do, so one pass counts the
 * high bits, and a second the low bits of the values that share their high bits with a middle one. */
#include <math.h>
#include <string.h>

#include "solver/tiles.h"

enum { LOW_BITS = 15, LOW_BINS = 1 << LOW_BITS, HIGH_BINS = 1 << (31 - LOW_BITS) };

typedef struct {
    uint64_t high[HIGH_BINS], low[2][LOW_BINS], histogram[DS_DISTANCE_BINS + 1];
    uint64_t zeros;
    uint32_t largest;
} tally;

typedef struct {
    const ds_distances *distances;
    tally *tallies; /* one for each thread */
    uint32_t middle[2];
    float bins_per_unit;
    bool second_pass;
} census;

static uint32_t to_bits(float value)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static float from_bits(uint32_t bits)
{
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static void count_high(tally *counts, const float *values, size_t count)
{
    uint32_t largest = counts->largest, zeros = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t bits = to_bits(values[i]);
        counts->high[bits >> LOW_BITS]++;
        zeros += bits == 0;
        largest = DS_MAX(largest, bits);
    }
    counts->largest = largest;
    counts->zeros += zeros;
}

static void count_low(const census *job, tally *counts, const float *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t bits = to_bits(values[i]), high = bits >> LOW_BITS;
        counts->histogram[(int)(sqrtf(values[i]) * job->bins_per_unit)]++;
        if (high == job->middle[0])
            counts->low[0][bits % LOW_BINS]++;
        if (high == job->middle[1])
            counts->low[1][bits % LOW_BINS]++;
    }
}

static void count_tile(void *context, size_t down, size_t across, size_t thread)
{
    const census *job = context;
    const float *tile = ds_distances_tile(job->distances, down, across, thread);
    size_t rows = ds_block_rows(job->distances, down), columns = ds_block_rows(job->distances, across);
    for (size_t i = 0; i < rows; i++) {
        size_t first = down == across ? i + 1 : 0;
        if (job->second_pass)
            count_low(job, &job->tallies[thread], tile + i * DS_TILE + first, columns - first);
        else
            count_high(&job->tallies[thread], tile + i * DS_TILE + first, columns - first);
    }
}

static void add_counts(uint64_t *to, uint64_t *from, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        to[i] += from[i];
        from[i] = 0;
    }
}

/* Leaves the totals in the first tally. */
static bool count_all(census *job, const ds_progress *progress, ds_error *err)
{
    size_t rounds = job->distances->blocks;
    for (size_t round = 0; round < rounds; round++) {
        double fraction = (job->second_pass + (double)round / (double)rounds) / 2;
        if (!ds_progress_report(progress, fraction, err, "median distance"))
            return false;
        ds_distances_round(job->distances, round, count_tile, job);
    }
    tally *all = job->tallies;
    for (size_t thread = 1; thread < ds_pool_threads(job->distances->pool); thread++) {
        tally *own = &job->tallies[thread];
        add_counts(all->high, own->high, HIGH_BINS);
        add_counts(all->low[0], own->low[0], LOW_BINS);
        add_counts(all->low[1], own->low[1], LOW_BINS);
        add_counts(all->histogram, own->histogram, DS_DISTANCE_BINS + 1);
        add_counts(&all->zeros, &own->zeros, 1);
        all->largest = DS_MAX(all->largest, own->largest);
    }
    return true;
}

/* The bin of the value at a place in sorted order; `place` becomes its place within that bin. */
static uint32_t find_bin(const uint64_t *counts, uint64_t *place)
{
    uint32_t bin = 0;
    while (*place >= counts[bin])
        *place -= counts[bin++];
    return bin;
}

static bool summarise(census *job, ds_distance_summary *summary, const ds_progress *progress, ds_error *err)
{
    if (!count_all(job, progress, err))
        return false;
    tally *all = job->tallies;
    uint64_t rows = job->distances->rows, differing = rows * (rows - 1) / 2 - all->zeros;
    if (differing == 0)
        return ds_fail(err, "all rows of the features are identical, so there are no distances to fit; "
                            "check how they were extracted");
    uint64_t places[2] = {all->zeros + (differing - 1) / 2, all->zeros + differing / 2};
    for (size_t i = 0; i < 2; i++)
        job->middle[i] = find_bin(all->high, &places[i]);
    float largest = sqrtf(from_bits(all->largest));
    job->bins_per_unit = DS_DISTANCE_BINS / largest;
    job->second_pass = true;
    if (!count_all(job, progress, err))
        return false;

    int exponent = job->distances->exponent;
    *summary = (ds_distance_summary){.largest = ldexp(largest, exponent), .identical_pairs = all->zeros};
    for (size_t i = 0; i < 2; i++) {
        double squared = from_bits(job->middle[i] << LOW_BITS | find_bin(all->low[i], &places[i]));
        summary->median += ldexp(sqrt(squared) / 2, exponent);
    }
    all->histogram[0] -= all->zeros;
    all->histogram[DS_DISTANCE_BINS - 1] += all->histogram[DS_DISTANCE_BINS];
    memcpy(summary->histogram, all->histogram, sizeof summary->histogram);
    return true;
}

bool ds_distances_summarise(ds_distances *distances, ds_distance_summary *summary,
                            const ds_progress *progress, ds_error *err)
{
    ds_arena arena = {0};
    census job = {.distances = distances,
                  .tallies = ds_new(&arena, tally, ds_pool_threads(distances->pool), err)};
    bool ok = job.tallies && summarise(&job, summary, progress, err);
    ds_arena_free(&arena);
    return ok;
}

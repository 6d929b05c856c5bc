/* The median of all pairs, or of a shuffled set's band, in constant memory. Non-negative floats sort as their
 * bits do, so one pass counts the high bits, and a second the low bits of the values that share their high
 * bits with a middle one. */
#include <math.h>
#include <string.h>

#include "solver/distances.h"

enum { LOW_BITS = 15, LOW_BINS = 1 << LOW_BITS, HIGH_BINS = 1 << (31 - LOW_BITS) };
/* An even count has two values in the middle. */
enum { MIDDLES = 2 };

typedef struct {
    uint64_t high[HIGH_BINS];
    uint64_t pairs, zeros;
    uint32_t largest;

    uint64_t low[MIDDLES][LOW_BINS];
    uint64_t histogram[DS_DISTANCE_BINS + 1]; /* the last is for the largest value alone */
} tally;

typedef struct {
    const ds_distances *distances;
    tally *tallies; /* one for each thread */
    bool second_pass;
    size_t first;             /* of the band's tiles at hand */
    uint32_t middle[MIDDLES]; /* their high bits */
    float bins_per_unit;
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
    uint32_t largest = counts->largest;
    uint32_t pairs = 0, zeros = 0;

    for (size_t i = 0; i < count; i++) {
        if (isinf(values[i]))
            continue;

        uint32_t bits = to_bits(values[i]);
        pairs++;
        counts->high[bits >> LOW_BITS]++;
        zeros += bits == 0;
        largest = DS_MAX(largest, bits);
    }

    counts->largest = largest;
    counts->pairs += pairs;
    counts->zeros += zeros;
}

static void count_low(const census *job, tally *counts, const float *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (isinf(values[i]))
            continue;

        uint32_t bits = to_bits(values[i]);
        counts->histogram[(int)(sqrtf(values[i]) * job->bins_per_unit)]++;

        for (size_t k = 0; k < MIDDLES; k++)
            if (bits >> LOW_BITS == job->middle[k])
                counts->low[k][bits % LOW_BINS]++;
    }
}

static void count_tile(void *context, ds_tile_place place, size_t thread)
{
    const census *job = context;
    const float *tile = ds_distances_tile(job->distances, place, thread);
    size_t height = ds_block_rows(job->distances->rows, place.down);
    size_t width = ds_block_rows(job->distances->rows, place.across);

    for (size_t i = 0; i < height; i++) {
        size_t first = ds_tile_is_diagonal(place) ? i + 1 : 0;
        const float *values = tile + i * DS_TILE + first;

        if (job->second_pass)
            count_low(job, &job->tallies[thread], values, width - first);
        else
            count_high(&job->tallies[thread], values, width - first);
    }
}

static void count_band_tile(void *context, size_t index, size_t thread)
{
    const census *job = context;
    count_tile(context, ds_band_tile(job->distances->rows, job->first + index), thread);
}

static void move_counts(uint64_t *to, uint64_t *from, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        to[i] += from[i];
        from[i] = 0;
    }
}

static void move_tally(tally *to, tally *from)
{
    move_counts(to->high, from->high, HIGH_BINS);
    move_counts(&to->pairs, &from->pairs, 1);
    move_counts(&to->zeros, &from->zeros, 1);
    to->largest = DS_MAX(to->largest, from->largest);

    for (size_t k = 0; k < MIDDLES; k++)
        move_counts(to->low[k], from->low[k], LOW_BINS);
    move_counts(to->histogram, from->histogram, DS_DISTANCE_BINS + 1);
}

/* Leaves the totals in the first tally. */
static bool count_all(census *job, const ds_progress *progress, ds_error *err)
{
    const ds_distances *distances = job->distances;
    const size_t tiles_at_once = 256;
    size_t blocks = ds_block_count(distances->rows);
    size_t rounds = distances->order ? ds_pieces(blocks, tiles_at_once) : blocks;

    for (size_t round = 0; round < rounds; round++) {
        double passes_done = job->second_pass + (double)round / (double)rounds;
        if (!ds_progress_report(progress, passes_done / 2, err, "median distance"))
            return false;

        job->first = round * tiles_at_once;
        if (distances->order)
            ds_pool_run(distances->pool, DS_MIN(tiles_at_once, blocks - job->first), count_band_tile, job);
        else
            ds_tiles_round(distances->rows, round, distances->pool, count_tile, job);
    }

    for (size_t thread = 1; thread < ds_pool_threads(distances->pool); thread++)
        move_tally(&job->tallies[0], &job->tallies[thread]);
    return true;
}

/* The bin of the value at a place in sorted order; `place` becomes its place within that bin. */
static uint32_t find_bin(const uint64_t *counts, uint64_t *place)
{
    uint32_t bin = 0;

    while (*place >= counts[bin]) {
        *place -= counts[bin];
        bin++;
    }
    return bin;
}

static void write_summary(ds_distance_summary *summary, const census *job, uint64_t places[MIDDLES])
{
    const tally *all = job->tallies;
    int exponent = job->distances->exponent;

    *summary = (ds_distance_summary){
        .largest = ldexp(sqrtf(from_bits(all->largest)), exponent),
        .identical_pairs = all->zeros,
    };

    for (size_t k = 0; k < MIDDLES; k++) {
        double squared = from_bits(job->middle[k] << LOW_BITS | find_bin(all->low[k], &places[k]));
        summary->median += ldexp(sqrt(squared) / MIDDLES, exponent);
    }

    memcpy(summary->histogram, all->histogram, sizeof summary->histogram);
    summary->histogram[0] -= all->zeros;
    summary->histogram[DS_DISTANCE_BINS - 1] += all->histogram[DS_DISTANCE_BINS];
}

/* The distance at a place in sorted order, taking those of a bin to be evenly spread. */
static double distance_near(const census *job, uint64_t place)
{
    const uint64_t *counts = job->tallies->high;
    uint32_t bin = find_bin(counts, &place);
    uint32_t low = (uint32_t)(place * LOW_BINS / counts[bin]);

    return ldexp(sqrtf(from_bits(bin << LOW_BITS | low)), job->distances->exponent);
}

/* In a sample of n, the place of the true median has a standard deviation of √n/2. */
static void scale_to_all_pairs(ds_distance_summary *summary, const census *job)
{
    const tally *all = job->tallies;
    uint64_t differing = all->pairs - all->zeros;
    uint64_t middle = all->zeros + differing / 2;
    uint64_t spread = (uint64_t)(sqrt((double)(differing - 1)) / 2);
    summary->median_error = (distance_near(job, middle + spread) - distance_near(job, middle - spread)) / 2;

    double rows = (double)job->distances->rows;
    double scale = rows * (rows - 1) / 2 / (double)all->pairs;
    summary->identical_pairs = (uint64_t)round(scale * (double)summary->identical_pairs);
    for (size_t i = 0; i < DS_DISTANCE_BINS; i++)
        summary->histogram[i] = (uint64_t)round(scale * (double)summary->histogram[i]);
}

static bool summarise(census *job, ds_distance_summary *summary, const ds_progress *progress, ds_error *err)
{
    const tally *all = job->tallies;
    if (!count_all(job, progress, err))
        return false;

    uint64_t differing = all->pairs - all->zeros;
    if (differing == 0)
        return ds_fail(err, "all rows of the features are identical, so there are no distances to fit; "
                            "check how they were extracted");

    uint64_t places[MIDDLES] = {all->zeros + (differing - 1) / 2, all->zeros + differing / 2};
    for (size_t k = 0; k < MIDDLES; k++)
        job->middle[k] = find_bin(all->high, &places[k]);

    job->bins_per_unit = DS_DISTANCE_BINS / sqrtf(from_bits(all->largest));
    job->second_pass = true;
    if (!count_all(job, progress, err))
        return false;

    write_summary(summary, job, places);
    if (job->distances->order)
        scale_to_all_pairs(summary, job);
    return true;
}

bool ds_distances_summarise(ds_distances *distances, ds_distance_summary *summary,
                            const ds_progress *progress, ds_error *err)
{
    ds_arena arena = {0};
    if (!ds_distances_arrange(distances, true, err))
        return false;

    census job = {.distances = distances};
    job.tallies = ds_new(&arena, tally, ds_pool_threads(distances->pool), err);
    if (!job.tallies)
        return false;

    bool ok = summarise(&job, summary, progress, err);
    ds_arena_free(&arena);
    return ok;
}

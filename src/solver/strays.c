#include "solver/strays.h"

#include <math.h>
#include <stdlib.h>

#include "base/order.h"
#include "solver/plan.h"

enum { LANDMARK_BLOCKS = DS_LANDMARKS / DS_TILE, MOST_STRAYS = 512, LANDMARKS_PER_GROUP = 4 };

typedef struct {
    size_t row;
    float gap; /* the squared distance to the nearest landmark; 0 once its group has some */
} stray;

typedef struct {
    const ds_distances *distances;
    stray *strays; /* the core's rows after the landmarks, in whole blocks */
} survey;

static void measure_block(void *context, size_t offset, size_t thread)
{
    const survey *job = context;
    size_t block = LANDMARK_BLOCKS + offset;
    size_t width = ds_block_rows(job->distances->rows, block);

    float gaps[DS_TILE];
    for (size_t j = 0; j < DS_TILE; j++)
        gaps[j] = INFINITY;

    for (size_t down = 0; down < LANDMARK_BLOCKS; down++) {
        const float *tile = ds_distances_tile(job->distances, (ds_tile_place){down, block}, thread);
        for (size_t i = 0; i < DS_TILE; i++)
            for (size_t j = 0; j < width; j++)
                gaps[j] = DS_MIN(gaps[j], tile[i * DS_TILE + j]);
    }

    for (size_t j = 0; j < width; j++)
        job->strays[offset * DS_TILE + j] = (stray){block * DS_TILE + j, gaps[j]};
}

static int by_falling_gap(const void *left, const void *right)
{
    const stray *a = left, *b = right;
    int order = DS_COMPARE(b->gap, a->gap);
    return order ? order : DS_COMPARE(a->row, b->row);
}

/* Lists the strays that are much nearer to this one than any landmark is, itself among them. */
static size_t find_fellows(const ds_distances *distances, const stray *strays, stray one, size_t *fellows)
{
    const float near_share = 0.5F;
    size_t columns = distances->columns;
    const float *features = distances->features + one.row * columns;

    size_t count = 0;
    for (size_t i = 0; i < MOST_STRAYS; i++) {
        const float *other = distances->features + strays[i].row * columns;
        if (strays[i].gap > 0 &&
            distances->vectors->squared_distance(features, other, columns) < near_share * one.gap)
            fellows[count++] = i;
    }
    return count;
}

/* `strays` has the farthest first. New landmarks take the places of the last. */
static void adopt_groups(ds_distances *distances, stray *strays, double least_gap, size_t fewest_in_group)
{
    size_t place = DS_LANDMARKS;
    size_t fellows[MOST_STRAYS] = {0};

    for (size_t i = 0; i < MOST_STRAYS; i++) {
        if (strays[i].gap <= least_gap)
            continue;
        size_t count = find_fellows(distances, strays, strays[i], fellows);
        if (count < fewest_in_group)
            continue;

        for (size_t k = 0; k < count; k++)
            strays[fellows[k]].gap = 0;
        for (size_t k = 0; k < LANDMARKS_PER_GROUP; k++)
            ds_distances_swap(distances, --place, strays[fellows[k * count / LANDMARKS_PER_GROUP]].row);
    }
}

bool ds_adopt_strays(ds_distances *distances, double median, ds_error *err)
{
    const size_t images_per_member = 1000;
    size_t core = DS_MIN(distances->rows, (size_t)DS_CORE);
    size_t count = core - DS_LANDMARKS;

    ds_arena arena = {0};
    survey job = {distances, ds_new(&arena, stray, count, err)};
    if (!job.strays)
        return false;

    ds_pool_run(distances->pool, ds_block_count(count), measure_block, &job);
    qsort(job.strays, count, sizeof *job.strays, by_falling_gap);

    double half_median = ldexp(median, -distances->exponent) / 2;
    adopt_groups(distances, job.strays, half_median * half_median, core / images_per_member);

    ds_arena_free(&arena);
    return true;
}

#include "solver/observed.h"

#include <math.h>

void ds_observed_visit(const ds_observed *observed, ds_pair_visitor *visit, void *context)
{
    for (size_t across = 0; across < ds_block_count(observed->kernel->rows); across++) {
        for (size_t down = 0; down <= across; down++) {
            const size_t *start = observed->starts + ds_tile_index((ds_tile_place){down, across});

            for (size_t i = start[0]; i < start[1]; i++) {
                ds_pair pair = observed->pairs[i];
                visit(context, i, down * DS_TILE + pair.down, across * DS_TILE + pair.across);
            }
        }
    }
}

typedef struct {
    ds_observed *observed;
    ds_sums sums; /* about the kernel's typical value */
} describing;

static void add_value(ds_sums *sums, double value)
{
    sums->sum += value;
    sums->squares += value * value;
}

static void describe_pair(void *context, size_t index, size_t row, size_t column)
{
    describing *job = context;
    ds_observed *observed = job->observed;

    observed->per_row[row]++;
    observed->per_row[column]++;
    add_value(&job->sums, (double)observed->pairs[index].value - observed->kernel->typical);
}

static bool describe(ds_observed *observed, ds_arena *arena, ds_error *err)
{
    const ds_operator *kernel = observed->kernel;
    observed->per_row = ds_new(arena, size_t, kernel->rows, err);
    if (!observed->per_row)
        return false;

    describing job = {observed};
    ds_observed_visit(observed, describe_pair, &job);
    observed->pair_variation = job.sums.squares - job.sums.sum * job.sums.sum / (double)observed->count;

    ds_sums all = {2 * job.sums.sum, 2 * job.sums.squares};
    observed->entries = 2 * observed->count;
    for (size_t row = 0; row < kernel->rows; row++) {
        if (isinf(kernel->diagonal[row]))
            continue;

        add_value(&all, (double)kernel->diagonal[row] - kernel->typical);
        observed->per_row[row]++;
        observed->entries++;
    }

    observed->moments = ds_kernel_moments_of(all, kernel->typical, (double)observed->entries);
    return true;
}

/* Returns how many the tile has. With a NULL `out`, it only counts. */
static size_t collect_tile(const ds_operator *kernel, ds_tile_place place, ds_pair *out)
{
    const float *cells = kernel->gaps ? kernel->gaps + ds_tile_index(place) * DS_TILE_CELLS : NULL;
    ds_panels tile = out ? ds_operator_tile(kernel, place, 0) : (ds_panels){0};
    size_t count = 0;

    for (size_t i = 0; i < ds_block_rows(kernel->rows, place.down); i++) {
        size_t first = ds_tile_is_diagonal(place) ? i + 1 : 0;

        for (size_t j = first; j < ds_block_rows(kernel->rows, place.across); j++) {
            if (cells && isinf(cells[i * DS_TILE + j]))
                continue;
            if (out)
                out[count] = (ds_pair){(uint16_t)i, (uint16_t)j, *ds_panels_at(tile, j, i)};
            count++;
        }
    }
    return count;
}

static void collect_tiles(ds_observed *observed)
{
    observed->count = 0;

    for (size_t across = 0; across < ds_block_count(observed->kernel->rows); across++) {
        for (size_t down = 0; down <= across; down++) {
            ds_tile_place place = {down, across};
            ds_pair *out = observed->pairs ? observed->pairs + observed->count : NULL;

            observed->count += collect_tile(observed->kernel, place, out);
            observed->starts[ds_tile_index(place) + 1] = observed->count;
        }
    }
}

bool ds_observed_collect(ds_observed *observed, const ds_operator *kernel, ds_arena *arena, ds_error *err)
{
    *observed = (ds_observed){.kernel = kernel};
    observed->starts = ds_new(arena, size_t, ds_tile_count(kernel->rows) + 1, err);
    if (!observed->starts)
        return false;
    collect_tiles(observed);

    observed->pairs = ds_new(arena, ds_pair, observed->count, err);
    if (!observed->pairs)
        return false;
    collect_tiles(observed);

    return describe(observed, arena, err);
}

bool ds_observed_select(ds_observed *observed, const ds_observed *all, const bool *marks, bool wanted,
                        ds_arena *arena, ds_error *err)
{
    size_t tiles = ds_tile_count(all->kernel->rows);
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++)
        count += marks[i] == wanted;

    *observed = (ds_observed){.kernel = all->kernel};
    observed->starts = ds_new(arena, size_t, tiles + 1, err);
    observed->pairs = ds_new(arena, ds_pair, count, err);
    if (!observed->starts || !observed->pairs)
        return false;

    for (size_t tile = 0; tile < tiles; tile++) {
        for (size_t i = all->starts[tile]; i < all->starts[tile + 1]; i++)
            if (marks[i] == wanted)
                observed->pairs[observed->count++] = all->pairs[i];
        observed->starts[tile + 1] = observed->count;
    }
    return describe(observed, arena, err);
}

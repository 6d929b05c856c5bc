#include "meaning/blocks.h"

#include <string.h>

#include "base/small.h"

typedef struct {
    size_t first, end;
} item_span;

static item_span span_of(const int32_t *item_of_row, size_t rows)
{
    item_span span = {SIZE_MAX, 0};

    for (size_t row = 0; row < rows; row++) {
        if (item_of_row[row] < 0)
            continue;
        span.first = DS_MIN(span.first, (size_t)item_of_row[row]);
        span.end = DS_MAX(span.end, (size_t)item_of_row[row] + 1);
    }
    return span;
}

/* The items are read in order, whatever the order of their images. An image without one keeps its zeros. */
static bool read_features(const ds_candidates *candidates, const ds_block *block, ds_error *err)
{
    const ds_candidate_sources *sources = &candidates->sources;
    const int32_t *item_of_row = sources->words->item_of_image + block->first;
    const float *mean = candidates->word_basis.mean_item;
    size_t width = candidates->feature_count;

    item_span span = span_of(item_of_row, block->rows);
    for (size_t first = span.first; first < span.end; first += DS_BLOCK_ROWS) {
        size_t count = DS_MIN((size_t)DS_BLOCK_ROWS, span.end - first);
        if (!ds_words_read_items(sources->store, sources->words, first, count, block->items, err))
            return false;

        for (size_t row = 0; row < block->rows; row++) {
            int64_t place = (int64_t)item_of_row[row] - (int64_t)first;
            if (place < 0 || (size_t)place >= count)
                continue;

            const float *item = block->items + (size_t)place * width;
            float *features = block->room + row * candidates->columns + candidates->measure_count;
            for (size_t i = 0; i < width; i++)
                features[i] = item[i] - mean[i];
        }
    }
    return true;
}

static bool read_block(const ds_candidates *candidates, ds_block *block, ds_arena *scratch, ds_error *err)
{
    size_t columns = candidates->columns, measures = candidates->measure_count;
    if (!block->room) {
        block->room = ds_new(scratch, float, (block->rows * columns), err);
        block->items = ds_new(scratch, float, (DS_BLOCK_ROWS * candidates->feature_count), err);
    }
    if (!block->room || !block->items)
        return false;

    memset(block->room, 0, block->rows * columns * sizeof(float));
    for (size_t row = 0; row < block->rows; row++)
        memcpy(block->room + row * columns, candidates->measures + (block->first + row) * measures,
               measures * sizeof(float));

    block->x = block->room;
    return read_features(candidates, block, err);
}

bool ds_block_is_last(const ds_candidates *candidates, const ds_block *block)
{
    return block->first + block->rows == candidates->rows;
}

bool ds_block_next(const ds_candidates *candidates, ds_block *block, ds_arena *scratch, ds_error *err)
{
    block->first += block->rows;
    block->rows = DS_MIN((size_t)DS_BLOCK_ROWS, candidates->rows - block->first);
    if (!candidates->x)
        return read_block(candidates, block, scratch, err);

    block->x = candidates->x + block->first * candidates->columns;
    return true;
}

/* While the mean is still zero, the blocks have the features as they are. */
static bool find_mean_item(ds_candidates *candidates, ds_arena *scratch, ds_error *err)
{
    size_t width = candidates->feature_count, described = 0;
    double *sums = ds_few(scratch, double, width);

    for (ds_block block = {0}; !ds_block_is_last(candidates, &block);) {
        if (!ds_block_next(candidates, &block, scratch, err))
            return false;

        for (size_t row = 0; row < block.rows; row++) {
            const float *features = block.x + row * candidates->columns + candidates->measure_count;
            described += candidates->sources.words->item_of_image[block.first + row] >= 0;
            for (size_t i = 0; i < width; i++)
                sums[i] += features[i];
        }
    }

    for (size_t i = 0; described && i < width; i++)
        candidates->word_basis.mean_item[i] = (float)(sums[i] / (double)described);
    return true;
}

static bool hold(ds_candidates *candidates, ds_arena *arena, ds_arena *scratch, ds_error *err)
{
    size_t columns = candidates->columns;
    float *x = ds_new(arena, float, (candidates->rows * columns), err);
    if (!x)
        return false;

    for (ds_block block = {0}; !ds_block_is_last(candidates, &block);) {
        if (!ds_block_next(candidates, &block, scratch, err))
            return false;
        memcpy(x + block.first * columns, block.x, block.rows * columns * sizeof *x);
    }

    candidates->x = x;
    return true;
}

bool ds_blocks_prepare(ds_candidates *candidates, ds_arena *arena, ds_arena *scratch, ds_error *err)
{
    if (!candidates->sources.words) {
        candidates->x = candidates->measures;
        return true;
    }

    if (!ds_word_basis_new(candidates->feature_count, arena, &candidates->word_basis, err))
        return false;
    if (!find_mean_item(candidates, scratch, err))
        return false;

    if (!candidates->sources.may_hold_features)
        return true;
    return hold(candidates, arena, scratch, err);
}

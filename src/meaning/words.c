#include "meaning/words.h"

#include <math.h>

#include "base/small.h"
#include "math/blas.h"
#include "math/dot.h"
#include "meaning/blocks.h"

enum { WORDS_AT_ONCE = 256 };

/* With more images than this, a rough bound on the scores is enough to rule out chance. */
enum { MOST_ROWS_SCORED = 4096 };

/* A score's deviation below this is rounding: the features have unit length. */
static const double LEAST_DEVIATION = 1e-6;

static void copy_products(ds_candidates *candidates)
{
    size_t first = candidates->measure_count, columns = candidates->feature_count;

    for (size_t i = 0; i < columns; i++) {
        const double *row = candidates->products + (first + i) * candidates->columns + first;
        for (size_t j = 0; j < columns; j++)
            candidates->word_basis.products[i * columns + j] = (float)row[j];
    }
}

static void centre_words(ds_candidates *candidates)
{
    size_t columns = candidates->feature_count, count = candidates->word_count;
    float *weights = candidates->word_weights, *mean = candidates->word_basis.mean_word;

    for (size_t word = 0; word < count; word++) {
        for (size_t i = 0; i < columns; i++)
            mean[i] += weights[word * columns + i] / (float)count;
    }
    for (size_t word = 0; word < count; word++) {
        for (size_t i = 0; i < columns; i++)
            weights[word * columns + i] -= mean[i];
    }
}

/* So that each word's scores have unit length: their sum of squares is wᵀ(xᵀx)w. */
static bool scale_words(ds_candidates *candidates, ds_arena *scratch, ds_error *err)
{
    size_t columns = candidates->feature_count, count = candidates->word_count;
    float *spread = ds_new(scratch, float, (count * columns), err);
    if (!spread)
        return false;
    ds_sgemm(DS_A_B, count, columns, columns, 1, candidates->word_weights, columns,
             candidates->word_basis.products, columns, 0, spread, columns);

    double least = LEAST_DEVIATION * LEAST_DEVIATION * (double)candidates->rows;
    for (size_t word = 0; word < count; word++) {
        float *weights = candidates->word_weights + word * columns;
        double squares = ds_dot_floats(weights, spread + word * columns, columns);
        float scale = squares > least ? (float)(1 / sqrt(squares)) : 0;

        for (size_t i = 0; i < columns; i++)
            weights[i] *= scale;
    }
    return true;
}

static void widen_extremes(ds_candidate *list, const float *scores, size_t rows, size_t count)
{
    for (size_t row = 0; row < rows; row++) {
        for (size_t word = 0; word < count; word++) {
            ds_extremes *extremes = &list[word].extremes;
            extremes->least = DS_MIN(extremes->least, scores[row * count + word]);
            extremes->most = DS_MAX(extremes->most, scores[row * count + word]);
        }
    }
}

static bool find_extremes(const ds_candidates *candidates, ds_candidate *list, ds_arena *scratch,
                          ds_error *err)
{
    size_t columns = candidates->feature_count;
    float *scores = ds_new(scratch, float, ((size_t)DS_BLOCK_ROWS * WORDS_AT_ONCE), err);
    if (!scores)
        return false;

    for (ds_block block = {0}; !ds_block_is_last(candidates, &block);) {
        if (!ds_block_next(candidates, &block, scratch, err))
            return false;

        for (size_t first = 0; first < candidates->word_count; first += WORDS_AT_ONCE) {
            size_t count = DS_MIN((size_t)WORDS_AT_ONCE, candidates->word_count - first);
            ds_sgemm(DS_A_BT, block.rows, count, columns, 1, block.x + candidates->measure_count,
                     candidates->columns, candidates->word_weights + first * columns, columns, 0, scores,
                     count);
            widen_extremes(list + first, scores, block.rows, count);
        }
    }
    return true;
}

/* By the Cauchy–Schwarz inequality. */
static bool bound_extremes(const ds_candidates *candidates, ds_candidate *list, ds_arena *scratch,
                           ds_error *err)
{
    size_t columns = candidates->feature_count;
    double longest = 0;
    for (ds_block block = {0}; !ds_block_is_last(candidates, &block);) {
        if (!ds_block_next(candidates, &block, scratch, err))
            return false;

        for (size_t row = 0; row < block.rows; row++) {
            const float *features = block.x + row * candidates->columns + candidates->measure_count;
            longest = fmax(longest, ds_dot_floats(features, features, columns));
        }
    }

    for (size_t word = 0; word < candidates->word_count; word++) {
        const float *weights = candidates->word_weights + word * columns;
        float bound = (float)fmin(sqrt(longest * ds_dot_floats(weights, weights, columns)), 1);
        list[word].extremes = (ds_extremes){-bound, bound};
    }
    return true;
}

static bool weigh_words(ds_candidates *candidates, ds_candidate *list, ds_arena *scratch, ds_error *err)
{
    copy_products(candidates);
    centre_words(candidates);
    if (!scale_words(candidates, scratch, err))
        return false;

    if (candidates->rows <= MOST_ROWS_SCORED)
        return find_extremes(candidates, list, scratch, err);
    return bound_extremes(candidates, list, scratch, err);
}

bool ds_candidates_add_words(ds_candidates *candidates, const ds_candidate_sources *sources, ds_arena *arena,
                             ds_error *err)
{
    const ds_words_record *words = sources->words;
    candidates->word_count = words->word_count;
    candidates->word_weights = ds_new(arena, float, (words->word_count * words->columns), err);
    if (!candidates->word_weights)
        return false;
    if (!ds_words_read_vocabulary(sources->store, words, 0, words->word_count, candidates->word_weights, err))
        return false;

    ds_candidate *list = candidates->list + candidates->count;
    for (size_t word = 0; word < words->word_count; word++)
        list[word].term = (ds_term){.source = DS_FROM_WORDS, .item = (int32_t)word};
    candidates->count += words->word_count;

    ds_arena scratch = {0};
    bool ok = weigh_words(candidates, list, &scratch, err);
    ds_arena_free(&scratch);
    return ok;
}

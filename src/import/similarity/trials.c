#include "import/similarity/trials.h"

#include <math.h>

#include "base/small.h"
#include "base/text.h"
#include "format/array/squares.h"

enum { TRIALS_AT_ONCE = 1 << 16 };

typedef struct {
    uint32_t shown, together;
} tally;

typedef struct {
    size_t images;
    tally *pairs; /* the lower triangle, row by row */
} tallies;

static tally *tally_of(const tallies *all, size_t a, size_t b)
{
    size_t row = DS_MAX(a, b);
    return &all->pairs[row * (row + 1) / 2 + DS_MIN(a, b)];
}

static void count_trial(const tallies *all, const uint32_t *rows, ds_triplet trial)
{
    size_t first = rows[trial.concept[0]], second = rows[trial.concept[1]], odd = rows[trial.concept[2]];

    tally_of(all, first, second)->together++;
    tally_of(all, first, second)->shown++;
    tally_of(all, first, odd)->shown++;
    tally_of(all, second, odd)->shown++;
}

static bool read_shares(void *context, size_t first, size_t count, double *out, ds_error *err)
{
    (void)err;
    const tallies *all = context;

    for (size_t i = 0; i < count; i++) {
        for (size_t image = 0; image < all->images; image++) {
            const tally *pair = tally_of(all, first + i, image);
            out[i * all->images + image] = pair->shown ? (double)pair->together / pair->shown : NAN;
        }
    }
    return true;
}

bool ds_trials_source(ds_feature_source *source, ds_store *store, const ds_triplets_record *triplets,
                      size_t images, ds_arena *arena, ds_error *err)
{
    if (triplets->concept_count < images)
        return ds_fail(
            err, "the trials show %s of the %s images, and a model needs them all; see `dimscope subset`",
            ds_count_text(triplets->concept_count).text, ds_count_text(images).text);
    if (images > DS_SQUARE_LIMIT)
        return ds_fail(err, "the study is past the limit of %s images in a matrix of pairs",
                       ds_count_text(DS_SQUARE_LIMIT).text);

    tallies *all = ds_one(arena, tallies);
    *all = (tallies){images, ds_new(arena, tally, (images * (images + 1) / 2), err)};
    ds_triplet *trials = ds_new(arena, ds_triplet, TRIALS_AT_ONCE, err);
    if (!all->pairs || !trials)
        return false;

    for (size_t first = 0; first < triplets->count; first += TRIALS_AT_ONCE) {
        size_t count = DS_MIN(triplets->count - first, (size_t)TRIALS_AT_ONCE);
        if (!ds_triplets_read(store, triplets, first, count, trials, err))
            return false;

        for (size_t i = 0; i < count; i++)
            count_trial(all, triplets->rows, trials[i]);
    }

    *source = (ds_feature_source){images, images, read_shares, all};
    return true;
}

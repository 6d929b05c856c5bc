#include "store/match.h"

#include <math.h>

static void code_side(ds_codec *codec, ds_pair_side *side)
{
    ds_code_u64(codec, &side->fit);
    ds_code_size(codec, &side->width);
    ds_code_array(codec, &side->partner, side->width);
    ds_code_array(codec, &side->cos2, side->width);
}

static void code_holdings(ds_codec *codec, ds_holdings *held, size_t width)
{
    ds_code_array(codec, &held->presence, width);
    ds_code_array(codec, &held->relation, width);
    ds_code_array(codec, &held->piece_count, width);
    ds_code_size(codec, &held->piece_total);
    ds_code_array(codec, &held->pieces, held->piece_total);
}

static void code_pair(ds_codec *codec, void *record)
{
    ds_pair_record *pair = record;

    ds_code_u32(codec, &pair->method);
    code_side(codec, &pair->side[0]);
    code_side(codec, &pair->side[1]);
    if (!ds_code_has_more(codec))
        return;

    code_holdings(codec, &pair->side[0].held, pair->side[0].width);
    code_holdings(codec, &pair->side[1].held, pair->side[1].width);
    ds_code_double(codec, &pair->likeness);
}

const ds_record_type ds_pair_type = {.tag = 'P',
                                     .name = "match",
                                     .size = sizeof(ds_pair_record),
                                     .code = code_pair,
                                     .model_parts = 3,
                                     .derived = true};

static void code_null(ds_codec *codec, void *record)
{
    ds_null_record *null = record;

    ds_code_u64(codec, &null->inputs);
    for (size_t side = 0; side < 2; side++) {
        ds_code_size(codec, &null->width[side]);
        ds_code_array(codec, &null->threshold[side], null->width[side]);
    }
}

const ds_record_type ds_null_type = {.tag = 'N',
                                     .name = "null thresholds",
                                     .size = sizeof(ds_null_record),
                                     .code = code_null,
                                     .model_parts = 3,
                                     .derived = true};

static void code_vote(ds_codec *codec, ds_vote_record *vote)
{
    ds_code_u64(codec, &vote->twin_of);
    ds_code_bool(codec, &vote->doubted);
    ds_code_size(codec, &vote->like_count);
    ds_code_array(codec, &vote->likes, vote->like_count);
    ds_code_size(codec, &vote->distance_count);
    ds_code_array(codec, &vote->distances, vote->distance_count);
}

static void code_sums(ds_codec *codec, ds_running_sums *sums, size_t width)
{
    const size_t numbers_in_tally = sizeof(ds_tally) / sizeof(int64_t);

    ds_code_u64(codec, &sums->basis);
    ds_code_u64(codec, &sums->identity);
    ds_code_u64(codec, &sums->peers);
    ds_code_u64(codec, &sums->last_lot);
    ds_code_numbers(codec, (void *)&sums->tallies, (width + 1) * numbers_in_tally, sizeof(int64_t));
}

static void code_scores(ds_codec *codec, void *record)
{
    ds_scores_record *scores = record;

    ds_code_provenance(codec, &scores->made);
    ds_code_text(codec, &scores->recipe.null);
    ds_code_size(codec, &scores->recipe.permutations);
    ds_code_u64(codec, &scores->recipe.seed);

    ds_code_u64(codec, &scores->fit);
    ds_code_size(codec, &scores->width);
    ds_code_array(codec, &scores->universality, scores->width);
    ds_code_array(codec, &scores->raw_universality, scores->width);
    ds_code_array(codec, &scores->threshold, scores->width);
    ds_code_u64(codec, &scores->ceiling_inputs);
    ds_code_array(codec, &scores->ceiling, scores->width);

    if (ds_code_has_more(codec))
        ds_code_bool(codec, &scores->has_intervals);
    if (!scores->has_intervals)
        return;

    ds_code_array(codec, &scores->low, scores->width + 1);
    ds_code_array(codec, &scores->high, scores->width + 1);
    ds_code_array(codec, &scores->seed_variance, scores->width + 1);
    ds_code_array(codec, &scores->recurrence, scores->width);
    ds_code_u64(codec, &scores->seed_inputs);
    code_vote(codec, &scores->vote);
    code_sums(codec, &scores->sums, scores->width);
}

const ds_record_type ds_scores_type = {.tag = 'U',
                                       .name = "scores",
                                       .size = sizeof(ds_scores_record),
                                       .code = code_scores,
                                       .model_parts = 1,
                                       .derived = true};

double ds_scores_mean(const ds_scores_record *scores)
{
    if (!scores)
        return NAN;

    double sum = 0;
    size_t scored = 0;
    for (size_t i = 0; i < scores->width; i++) {
        if (!isnan(scores->universality[i])) {
            sum += scores->universality[i];
            scored++;
        }
    }

    return scored ? sum / (double)scored : NAN;
}

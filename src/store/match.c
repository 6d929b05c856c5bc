#include "store/match.h"

#include <math.h>

static void code_pair(ds_codec *codec, void *record)
{
    ds_pair_record *pair = record;
    ds_code_u32(codec, &pair->method);
    for (ds_pair_side *side = pair->side; side < pair->side + 2; side++) {
        ds_code_u64(codec, &side->fit);
        ds_code_size(codec, &side->width);
        ds_code_array(codec, &side->partner, side->width);
        ds_code_array(codec, &side->cos2, side->width);
    }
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
    for (size_t i = 0; i < scores->width; i++)
        sum += scores->universality[i];
    return sum / (double)scores->width;
}

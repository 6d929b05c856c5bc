#include "analysis/needs.h"

const ds_analysis ds_analysis_triplets = {
    .name = "triplets",
    .question = DS_QUESTION_BRAINS,
    .paper = DS_MAHNER_2026,
    .group = "biology",
    .method = 1,
    .is_long = true,
    .summary = "prediction of odd-one-out choices",
    .details =
        "The share of trials in which the pair that people left has a strictly higher cosine than both "
        "other pairs, from all of a model's dimensions and from their universal and specific half.",
    .options = DS_NO_OPTIONS,
    .needs = DS_INPUT_FIT | DS_INPUT_TRIPLETS,
    .uses = DS_INPUT_SCORES,
    .least_models = 1,
};

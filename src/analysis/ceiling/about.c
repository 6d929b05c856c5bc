#include "analysis/needs.h"

const ds_analysis ds_analysis_ceiling = {
    .name = "ceiling",
    .question = DS_QUESTION_ROBUST,
    .is_main = true,
    .paper = DS_MAHNER_2026,
    .group = "validity",
    .method = 2,
    .summary = "how well a model's own seeds agree",
    .details =
        "The null-adjusted cos2 between fits of one model from different seeds, which no universality can "
        "be expected to pass.",
    .options = DS_NO_OPTIONS,
    .needs = DS_INPUT_SEEDS,
    .uses = DS_INPUT_SCORES,
    .least_models = 1,
};

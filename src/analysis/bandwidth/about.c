#include "analysis/needs.h"

const ds_analysis ds_analysis_bandwidth = {
    .name = "bandwidth",
    .question = DS_QUESTION_ROBUST,
    .paper = DS_MAHNER_2026,
    .group = "content",
    .method = 2,
    .summary = "the curves over alpha, across models",
    .details = "Stability and explained variance at each alpha, as means over the networks that were fitted "
               "there, with 95% intervals unless some fit skipped it.",
    .options = DS_NO_OPTIONS,
    .needs = DS_INPUT_CURVE,
    .least_models = 1,
};

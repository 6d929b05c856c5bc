#include "analysis/needs.h"

const ds_analysis ds_analysis_greedy = {
    .name = "greedy",
    .question = DS_QUESTION_ROBUST,
    .paper = DS_MAHNER_2026,
    .group = "validity",
    .method = 2,
    .is_long = true,
    .summary = "matching without the one-to-one rule",
    .details = "Each dimension's best cos2 in each other model, and how often each dimension is picked as "
               "the best, beside what shuffled images give.",
    .options = DS_NO_OPTIONS,
    .needs = DS_INPUT_SCORES,
    .least_models = 2,
};

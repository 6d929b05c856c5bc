#include "analysis/needs.h"

const ds_analysis ds_analysis_subsample = {
    .name = "subsample",
    .question = DS_QUESTION_ROBUST,
    .paper = DS_MAHNER_2026,
    .group = "validity",
    .method = 2,
    .summary = "universality among fewer models",
    .details = "Draws a share of the networks (at least 3) without replacement, works out U inside the draw "
               "with the null thresholds kept, and gives Spearman's rho with the full U. Chance is the rho "
               "that remains when the scores of pairs are shuffled, and the same shuffles test whether the "
               "networks differ at all.",
    .options = DS_OPTIONS({"share", "FRACTION", "of the models in each draw", .fallback = "0.2", .most = 1},
                          {"draws", "N", "the number of draws", .fallback = "1000", DS_WHOLE(1, 1e5)},
                          DS_OPTION_SEED),
    .needs = DS_INPUT_SCORES,
    .least_models = 4,
};

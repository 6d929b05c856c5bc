#include "analysis/needs.h"

const ds_analysis ds_analysis_ridge = {
    .name = "ridge",
    .question = DS_QUESTION_ROBUST,
    .paper = DS_MAHNER_2026,
    .group = "validity",
    .method = 2,
    .is_long = true,
    .summary = "each dimension from another model's",
    .details =
        "Ridge regression of each dimension on all dimensions of another model: 5 folds, predictors "
        "z-scored in each, the penalty by leave-one-out from 10 steps between 1e-3 and 1e3. R2 is of the "
        "pooled held-out predictions, averaged over source models.",
    .options = DS_OPTIONS({"sources", "N", "with more models than this, draw this many as sources",
                           .fallback = "15", DS_WHOLE(2, 1e6)},
                          DS_OPTION_SEED),
    .needs = DS_INPUT_SCORES,
    .least_models = 2,
};

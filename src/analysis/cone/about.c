#include "analysis/needs.h"

const ds_analysis ds_analysis_cone = {
    .name = "cone",
    .question = DS_QUESTION_ROBUST,
    .paper = DS_MAHNER_2026,
    .group = "validity",
    .method = 2,
    .is_long = true,
    .summary = "each dimension in another model's cone",
    .details = "The share of a dimension's variance that a non-negative sum of another model's dimensions "
               "explains, averaged over the other models, beside what shuffled images give. As published, "
               "the columns are not centred, and unrelated models score high too.",
    .options = DS_NO_OPTIONS,
    .needs = DS_INPUT_SCORES,
    .least_models = 2,
};

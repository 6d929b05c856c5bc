#include "analysis/needs.h"

const ds_analysis ds_analysis_family = {
    .name = "family",
    .question = DS_QUESTION_ROBUST,
    .paper = DS_MAHNER_2026,
    .group = "validity",
    .method = 3,
    .summary = "universality without a model's own family",
    .details = "U from only those models whose value in a metadata column differs, and Spearman's rho with "
               "the full U, tested as in `ranks`. Chance is the rho that remains when the scores of pairs "
               "are shuffled. Models without a value are left out.",
    .options =
        DS_OPTIONS({"by", "COLUMN", "the metadata column that names families", .fallback = "model_class"}),
    .needs = DS_INPUT_SCORES | DS_INPUT_METADATA,
    .least_models = 3,
    .refine = ds_refine_metadata,
};

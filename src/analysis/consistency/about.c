#include "analysis/needs.h"

const ds_analysis ds_analysis_consistency = {
    .name = "consistency",
    .question = DS_QUESTION_SHARED,
    .is_main = true,
    .paper = DS_MAHNER_2026,
    .group = "content",
    .method = 1,
    .summary = "category consistency against universality",
    .details = "Spearman's rho of eta2 and u, pooled over all dimensions and within each model.",
    .options = DS_OPTIONS(DS_OPTION_BY_LABEL),
    .needs = DS_INPUT_SCORES,
    .least_models = 2,
    .refine = ds_refine_labelling,
};

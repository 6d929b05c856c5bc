#include "analysis/needs.h"

const ds_analysis ds_analysis_consistency = {
    .name = "consistency",
    .question = DS_QUESTION_SHARED,
    .is_main = true,
    .paper = DS_MAHNER_2026,
    .group = "content",
    .method = 2,
    .summary = "category consistency against universality",
    .details =
        "Spearman's rho of eta2 and u, pooled over all dimensions and within each model. The interval and p "
        "allow for dimensions of one network, and of one concept, being alike. rho must also stand out from "
        "what shuffled labels give. For a label that holds numbers, r2 takes the place of eta2.",
    .options = DS_OPTIONS(
        DS_OPTION_BY_LABEL,
        {"shuffles", "N", "of the labels; p is at least 1/(N + 1)", .fallback = "999", DS_WHOLE(39, 1e5)},
        DS_OPTION_SEED),
    .needs = DS_INPUT_SCORES,
    .least_models = 2,
    .refine = ds_refine_labelling,
};

#include "analysis/needs.h"

const ds_analysis ds_analysis_variance = {
    .name = "variance",
    .question = DS_QUESTION_SHARED,
    .paper = DS_MAHNER_2026,
    .group = "content",
    .method = 2,
    .summary = "between and within categories, by decile",
    .details = "The mean share of loading variance between categories (eta2) and within them (1 - eta2), in "
               "each decile of u pooled over models, beside what random labels give. For a label that holds "
               "numbers, r2 takes the place of eta2. `consistency` tests the trend.",
    .options = DS_OPTIONS(DS_OPTION_BY_LABEL),
    .needs = DS_INPUT_SCORES,
    .least_models = 2,
    .refine = ds_refine_labelling,
};

#include "analysis/needs.h"

const ds_analysis ds_analysis_spread = {
    .name = "spread",
    .question = DS_QUESTION_SHARED,
    .is_main = true,
    .paper = DS_MAHNER_2026,
    .group = "content",
    .method = 2,
    .summary = "the distribution of universality",
    .details = "The range and quartiles of u over all dimensions, before and after the null adjustment, and "
               "the share of models that have dimensions in both the top and the bottom quartile. Chance is "
               "that share if the dimensions were dealt out to the models at random.",
    .options = DS_NO_OPTIONS,
    .needs = DS_INPUT_SCORES,
    .least_models = 2,
};

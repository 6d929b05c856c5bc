#include "analysis/needs.h"

const ds_analysis ds_analysis_factorization = {
    .name = "factorization",
    .question = DS_QUESTION_STANDING,
    .is_main = true,
    .paper = DS_LINDSEY_2024,
    .group = "factors",
    .method = 3,
    .is_long = true,
    .summary = "factorization and invariance of scene parameters",
    .details =
        "For each model or recording, and each scene parameter or column of labels: whether the variance "
        "within groups lies outside the subspace of their means (factorization), or is small (invariance). "
        "The shuffle control permutes the groups' labels, and gives the p. --as-published keeps 300 "
        "principal components first, as the authors' code does.",
    .options =
        DS_OPTIONS(DS_OPTIONS_GROUPS, DS_OPTION_VARIANCE, DS_OPTION_SHUFFLES, DS_OPTION_LAST, DS_OPTION_SEED),
    .uses = DS_GROUP_INPUTS,
    .refine = ds_refine_groups,
};

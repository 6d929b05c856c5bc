#include "analysis/needs.h"

static bool is_comparison(const ds_study *study, const char *column)
{
    (void)study;
    return ds_is_comparison_column(column);
}

static bool refine(const ds_study *study, const ds_request *request, ds_inputs *inputs, ds_arena *arena,
                   ds_error *err)
{
    (void)err;
    ds_need_metadata_that(is_comparison, "--by COLUMN, or metadata named compare_*", study, request, inputs,
                          arena);
    return true;
}

const ds_analysis ds_analysis_compare = {
    .name = "compare",
    .question = DS_QUESTION_STANDING,
    .is_main = true,
    .paper = DS_MAHNER_2026,
    .group = "causes",
    .method = 3,
    .summary = "controlled comparisons of groups of models",
    .details =
        "Compares the groups of each metadata column named compare_*. In plain U a large group raises its "
        "own members, so models are scored against the networks in no group. With fewer than three of those, "
        "each group weighs the same in every score, and a jackknife gives the error. Two groups get Welch's "
        "t and Hedges' g, and more get Brown and Forsythe's F and omega squared, with 95% intervals from "
        "inverting the test and Bonferroni's correction over the columns. If every group has one model, the "
        "test is whether their deviation is smaller than that of models drawn from all.",
    .options = DS_OPTIONS({"by", "COLUMNS", "these metadata columns instead"}, DS_OPTION_SEED),
    .needs = DS_INPUT_SCORES | DS_INPUT_METADATA,
    .least_models = 3,
    .refine = refine,
};

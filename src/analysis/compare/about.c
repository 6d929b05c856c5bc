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
    .method = 2,
    .summary = "controlled comparisons of groups of models",
    .details =
        "Compares U between the groups of each metadata column named compare_*. Groups of one are dropped. "
        "Two groups get Welch's t and Hedges' g, and more get one-way ANOVA and omega squared, with 95% "
        "intervals from resampling within groups and Bonferroni's correction over these tests. If every "
        "group has one model, the test is whether their deviation is smaller than that of models drawn "
        "from all.",
    .options = DS_OPTIONS({"by", "COLUMNS", "these metadata columns instead"}, DS_OPTION_SEED),
    .needs = DS_INPUT_SCORES | DS_INPUT_METADATA,
    .least_models = 3,
    .refine = refine,
};

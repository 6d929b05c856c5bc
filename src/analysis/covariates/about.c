#include "analysis/needs.h"

enum { LEAST_VALUES = 3 };

static bool is_covariate(const ds_study *study, const char *column)
{
    size_t count = 0;
    for (size_t m = 0; m < study->model_count; m++) {
        const char *text = ds_model_metadata(study->models[m].record, column);
        double value;
        if (text && !ds_parse_number(text, &value))
            return false;
        count += text != NULL;
    }
    return count >= LEAST_VALUES && !ds_is_comparison_column(column);
}

static bool refine(const ds_study *study, const ds_request *request, ds_inputs *inputs, ds_arena *arena,
                   ds_error *err)
{
    (void)err;
    ds_need_metadata_that(is_covariate, "a metadata column of numbers", study, request, inputs, arena);
    return true;
}

const ds_analysis ds_analysis_covariates = {
    .name = "covariates",
    .question = DS_QUESTION_STANDING,
    .paper = DS_MAHNER_2026,
    .group = "causes",
    .method = 3,
    .summary = "universality against size, accuracy and more",
    .details = "Spearman's rho and Pearson's r of U and each numeric metadata column, tested by permuting "
               "networks, with Bonferroni's correction over the columns. A column of sizes with 'param' in "
               "its name is taken on log10, without any model that has 0.",
    .options = DS_OPTIONS({"by", "COLUMNS", "only these metadata columns"}),
    .needs = DS_INPUT_SCORES | DS_INPUT_METADATA,
    .least_models = 3,
    .refine = refine,
};

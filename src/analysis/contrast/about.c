#include <string.h>

#include "analysis/common/holders.h"
#include "analysis/needs.h"

static bool refine(const ds_study *study, const ds_request *request, ds_inputs *inputs, ds_arena *arena,
                   ds_error *err)
{
    const char *model = ds_request_text(request, "model");
    const char *against = ds_request_text(request, "against");
    if (model && against && strcmp(model, against) == 0)
        return ds_fail_usage(err, "--against must name another model than %s", model);

    ds_need_scored_model(study, model, inputs, arena);
    ds_need_scored_model(study, against, inputs, arena);
    ds_use_presence_and_names(study, inputs);
    return true;
}

static ds_panel_caption caption(const ds_table *table, ds_selection rows, size_t index, ds_arena *arena)
{
    size_t row = rows.rows[index];
    const char *text = ds_format(arena, "not in %s", ds_get_text(table, row, "other_model"));

    if (strcmp(ds_get_text(table, row, "verdict"), ds_ownership_name(DS_UNCONFIRMED)) == 0)
        text = ds_format(arena, "unconfirmed: %s", text);
    return (ds_panel_caption){text, index};
}

static const ds_result_montage MONTAGE = {
    .name = "pictures",
    .title = "What each has and the other lacks",
    .table = "dims",
    .caption = caption,
};

const ds_analysis ds_analysis_contrast = {
    .name = "contrast",
    .question = DS_QUESTION_STANDING,
    .is_main = true,
    .group = "atlas",
    .method = 1,
    .is_long = true,
    .summary = "whether two models differ, and in what",
    .details = "The difference in universality, paired over the reference networks that are neither model's "
               "own. Its interval and p allow for the choice of those networks, of the images and of the "
               "seeds. Then the dimensions that each model has and the other lacks, even in pieces.",
    .options = DS_OPTIONS({"model", "MODEL", "the model in question", .required = true},
                          {"against", "MODEL", "the model to set it against", .required = true}),
    .needs = DS_INPUT_SCORES,
    .uses = DS_INPUT_CATEGORIES,
    .least_models = 2,
    .refine = refine,
    .montage = &MONTAGE,
    .tables_first = true,
    .hidden_tables = "difference",
};

#include "analysis/common/holders.h"
#include "analysis/needs.h"

static bool refine(const ds_study *study, const ds_request *request, ds_inputs *inputs, ds_arena *arena,
                   ds_error *err)
{
    (void)request, (void)arena, (void)err;
    ds_use_presence(study, inputs);
    return true;
}

static ds_panel_caption caption(const ds_table *table, ds_selection rows, size_t index, ds_arena *arena)
{
    size_t row = rows.rows[index];
    size_t cluster = (size_t)ds_get_number(table, row, "cluster");
    size_t models = (size_t)ds_get_number(table, row, "models");
    return (ds_panel_caption){
        ds_format(arena, "cluster %zu, in %zu model%s", cluster, models, ds_plural(models)), index};
}

static const ds_result_montage MONTAGE = {
    .name = "representatives",
    .title = "The representatives of clusters",
    .table = "clusters",
    .caption = caption,
};

const ds_analysis ds_analysis_clusters = {
    .name = "clusters",
    .question = DS_QUESTION_SHARED,
    .paper = DS_MAHNER_2026,
    .group = "content",
    .method = 2,
    .is_long = true,
    .summary = "like dimensions and their representatives",
    .details =
        "Complete linkage on 1 - Pearson's r over the dimensions of all models. A cluster's representative "
        "is the member that correlates best with the cluster's mean, among those that recur if any does. The "
        "clusters that most networks hold, whole or in pieces, come first. Constant dimensions are left out.",
    .options = DS_OPTIONS(DS_OPTION_CUT),
    .needs = DS_INPUT_FIT,
    .uses = DS_INPUT_SCORES | DS_INPUT_CATEGORIES,
    .least_models = 2,
    .refine = refine,
    .montage = &MONTAGE,
    .hidden_tables = "presence",
};

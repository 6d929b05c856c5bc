#include "analysis/common/holders.h"
#include "analysis/needs.h"

static bool refine(const ds_study *study, const ds_request *request, ds_inputs *inputs, ds_arena *arena,
                   ds_error *err)
{
    ds_use_presence_and_names(study, inputs);
    return ds_refine_metadata(study, request, inputs, arena, err);
}

static ds_panel_caption caption(const ds_table *table, ds_selection rows, size_t index, ds_arena *arena)
{
    size_t row = rows.rows[index];
    size_t concept = (size_t)ds_get_number(table, row, "concept");
    size_t models = (size_t)ds_get_number(table, row, "models");
    const char *text = ds_format(arena, "concept %zu, in %zu model%s", concept, models, ds_plural(models));

    if (ds_get_number(table, row, "recurrence") < DS_RECURS_FROM)
        text = ds_format(arena, "(does not recur) %s", text);
    return (ds_panel_caption){text, index};
}

static const ds_result_montage MONTAGE = {
    .name = "concepts",
    .title = "The consensus of each concept",
    .table = "concepts",
    .pictures = "top",
    .caption = caption,
};

const ds_analysis ds_analysis_atlas = {
    .name = "atlas",
    .question = DS_QUESTION_SHARED,
    .is_main = true,
    .group = "atlas",
    .method = 3,
    .is_long = true,
    .summary = "the concepts that models share",
    .details = "Each cluster of dimensions as one concept. The mean of its members' loadings gives it top "
               "images, and its representative gives it a name. A model has it if the representative's "
               "presence there is 0.5 or more.",
    .options = DS_OPTIONS(
        DS_OPTION_CUT,
        {"least", "N", "only concepts that this many networks have", .fallback = "1", DS_WHOLE(1, 1e6)},
        {"by", "COLUMN", "group the models by this metadata column"},
        {"embedding", "FILE", "also write the consensus, images by concepts, as .npy", .is_action = true}),
    .needs = DS_INPUT_FIT,
    .uses = DS_INPUT_SCORES | DS_INPUT_CATEGORIES,
    .least_models = 2,
    .refine = refine,
    .montage = &MONTAGE,
    .tables_first = true,
    .hidden_tables = "top|presence",
    .has_concepts = true,
};

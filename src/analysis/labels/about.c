#include <string.h>

#include "analysis/needs.h"
#include "base/hash.h"
#include "study/names.h"

static size_t column_of(const char *label)
{
    size_t column = 0;
    while (column + 1 < DS_CLASS_COUNT && strcmp(ds_label_class_name((ds_label_class)column), label) != 0)
        column++;
    return column;
}

/* A line for each level of universality and a column for each label, with a gap where there is no example. */
static ds_panel_caption caption(const ds_table *table, ds_selection rows, size_t index, ds_arena *arena)
{
    size_t line = 0;
    for (size_t i = 1; i <= index; i++)
        line += strcmp(ds_get_text(table, rows.rows[i], "group"),
                       ds_get_text(table, rows.rows[i - 1], "group")) != 0;

    const char *label = ds_get_text(table, rows.rows[index], "label");
    const char *group = ds_get_text(table, rows.rows[index], "group");
    const char *mark = ds_table_find(table, "computed") == DS_NONE ? "" : " (computed)";
    return (ds_panel_caption){ds_format(arena, "%s%s, %s", label, mark, group),
                              line * DS_CLASS_COUNT + column_of(label)};
}

static const ds_result_montage MONTAGE = {
    .name = "montage",
    .title = "Examples of each label, by universality",
    .table = "montage",
    .across = DS_CLASS_COUNT,
    .caption = caption,
};

static bool refine(const ds_study *study, const ds_request *request, ds_inputs *inputs, ds_arena *arena,
                   ds_error *err)
{
    (void)arena, (void)err;
    if (!ds_request_text(request, "computed"))
        return true;

    inputs->needs &= ~(unsigned)DS_INPUT_LABELS;
    bool has_any = false;
    for (const ds_model *model = study->models; model < study->models + study->model_count; model++) {
        for (size_t k = 0; model->fit && k < model->fit->width; k++) {
            ds_label_class class = ds_computed_class((ds_address){model, k});
            inputs->other = ds_hash_number(inputs->other, class);
            has_any |= class != DS_NO_CLASS;
        }
    }

    if (!has_any)
        ds_lack(inputs, "look_share and meaning_share, which take pictures, and categories or words",
                "compute");
    return true;
}

const ds_analysis ds_analysis_labels = {
    .name = "labels",
    .question = DS_QUESTION_MEANING,
    .is_main = true,
    .paper = DS_MAHNER_2026,
    .group = "content",
    .method = 2,
    .summary = "what raters see, by universality",
    .details = "The share of dimensions labelled semantic, visual, both and neither in quantile bins of u "
               "over the labelled dimensions, and whether meaning goes with u. Intervals and p allow for "
               "dimensions of one network, and of one concept, being alike.",
    .options =
        DS_OPTIONS({"bins", "N", "the number of bins", .fallback = "7", DS_WHOLE(1, 100)},
                   {"computed", NULL, "class dimensions by look_share and meaning_share, not by raters"}),
    .needs = DS_INPUT_SCORES | DS_INPUT_LABELS,
    .least_models = 1,
    .refine = refine,
    .montage = &MONTAGE,
};

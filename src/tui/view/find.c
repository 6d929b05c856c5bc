/* A search of the whole study. */
#include "labels/labels.h"
#include "study/tables.h"
#include "tui/app.h"

enum { KIND, NAME, DETAIL, MODEL, DIM, ROW, CATEGORY, MOST_IMAGES = 200 };

/* The row stays only if it has the words. Returns it, or DS_NONE. */
static size_t add(ds_table *table, const char *words, const char *kind, const char *name, const char *detail)
{
    ds_cell texts[] = {{.text = name}, {.text = detail}}, *cells[] = {texts, texts + 1};
    ds_table probe = {.columns = table->columns + NAME, .column_count = 2, .row_count = 1, .cells = cells};
    if (!ds_row_contains(&probe, 0, words))
        return DS_NONE;
    size_t row = ds_table_add_row(table);
    ds_table_put_text(table, kind);
    ds_table_put_text(table, name);
    ds_table_put_text(table, detail);
    return table->failed ? DS_NONE : row;
}

static void add_models(ds_table *table, const ds_study *study, const char *words)
{
    ds_buffer metadata = {0};
    for (const ds_model *model = study->models; model < study->models + study->model_count; model++) {
        ds_buffer_clear(&metadata);
        for (size_t i = 0; i < model->record->metadata_count; i++)
            if (*model->record->metadata[i].value)
                ds_buffer_format(&metadata, "%s%s", metadata.size ? ", " : "",
                                 model->record->metadata[i].value);
        size_t row = add(table, words, "model", model->name, ds_buffer_string(&metadata));
        if (row != DS_NONE)
            ds_table_set_text(table, row, MODEL, model->name);
    }
    ds_buffer_free(&metadata);
}

static bool add_labels(ds_table *table, const ds_study *study, const char *words, ds_arena *arena,
                       ds_error *err)
{
    const ds_table *labels = ds_labels_table(study, NULL, arena, err);
    for (size_t i = 0; labels && i < labels->row_count; i++) {
        size_t row = add(table, words, "label", ds_table_text(labels, i, ds_table_find(labels, "label")),
                         ds_table_text(labels, i, ds_table_find(labels, "note")));
        if (row == DS_NONE)
            continue;
        ds_table_copy_cell(table, row, MODEL, labels, i, ds_table_find(labels, "model"));
        ds_table_copy_cell(table, row, DIM, labels, i, ds_table_find(labels, "dim"));
    }
    return labels;
}

static bool load(ui_app *app, ui_view *view, ds_error *err)
{
    static const ds_column columns[] = {
        {"kind", "category, model, label or image", DS_COLUMN_TEXT, 0},
        {"name", "what was found", DS_COLUMN_TEXT, 0},
        {"detail", "a model's metadata, or a label's note", DS_COLUMN_TEXT, 0},
        {"model", "the model", DS_COLUMN_TEXT, 0},
        {"dim", "the labelled dimension", DS_COLUMN_INTEGER, 0},
        {"row", "the image's row", DS_COLUMN_INTEGER, 0},
        {"category", "the category", DS_COLUMN_TEXT, 0},
    };
    const ds_images_record *images = app->study->images;
    ds_table *table = ds_table_new(&view->arena, columns, DS_COUNT(columns), err);
    if (!table)
        return false;
    for (size_t i = 0, row; i < images->categories.class_count; i++)
        if ((row = add(table, view->words, "category", images->categories.classes[i], "")) != DS_NONE)
            ds_table_set_text(table, row, CATEGORY, images->categories.classes[i]);
    add_models(table, app->study, view->words);
    if (!add_labels(table, app->study, view->words, &view->arena, err))
        return false;
    size_t found = 0;
    for (size_t i = 0, row; i < images->count && found < MOST_IMAGES; i++)
        if ((row = add(table, view->words, "image", images->filenames[i], "")) != DS_NONE && ++found)
            ds_table_set_number(table, row, ROW, (double)i);
    ui_content content = {.type = &ui_list_pane,
                          .table = table,
                          .name = "found",
                          .empty = "No category, model, label or image has these words.",
                          .columns = "kind,name,model,dim,detail"};
    if (!ds_table_check(table, err) || !ui_pane_show(view->panes, content, err))
        return false;
    ui_pane_title(view->panes, "\"%s\" in the study%s", view->words,
                  found == MOST_IMAGES ? " (only the first images)" : "");
    return true;
}

const ui_view_type ui_find_view = {
    .hints = (const ui_hint[]){{UI_OPEN, "open"}, {0}}, .load = load, .follow = ui_follow_row};

/* A search of the whole study. */
#include "meaning/find.h"

#include "base/small.h"
#include "labels/labels.h"
#include "study/tables.h"
#include "table/search.h"
#include "tui/app.h"

enum { KIND, NAME, DETAIL, MODEL, DIM, ROW, CATEGORY, STRENGTH };
enum { MOST_IMAGES = 200 };

static size_t add_row(ds_table *table, const char *kind, const char *name, const char *detail)
{
    size_t row = ds_table_add_row(table);

    ds_table_put_text(table, kind);
    ds_table_put_text(table, name);
    ds_table_put_text(table, detail);
    return row;
}

/* Only if the name or the detail has the words. Returns the row, or DS_NONE. */
static size_t add_if_found(ds_table *table, ds_search words, const char *kind, const char *name,
                           const char *detail)
{
    const char *texts[] = {name, detail};
    if (!ds_search_texts(words, texts, DS_COUNT(texts)))
        return DS_NONE;
    return add_row(table, kind, name, detail);
}

static void copy_address(ds_table *table, size_t row, const ds_table *from, size_t from_row)
{
    ds_table_copy_cell(table, row, MODEL, from, from_row, ds_table_find(from, "model"));
    ds_table_copy_cell(table, row, DIM, from, from_row, ds_table_find(from, "dim"));
}

static bool add_dims(ds_table *table, const ds_study *study, const char *words, ds_arena *arena,
                     ds_error *err)
{
    const ds_table *dims = ds_find_dims(study, (ds_query){words, .least = DS_USUALLY_FOUND_FROM}, arena, err);
    if (!dims)
        return false;

    for (size_t i = 0; i < dims->row_count; i++) {
        /* A note has no strength, and is listed with the labels. */
        double strength = ds_get_number(dims, i, "strength");
        if (!(strength > 0))
            continue;

        const char *detail =
            ds_format(arena, "%s: %s", ds_get_text(dims, i, "source"), ds_get_text(dims, i, "term"));
        size_t row = add_row(table, "dimension", ds_get_text(dims, i, "name"), detail);
        copy_address(table, row, dims, i);
        ds_table_set_number(table, row, STRENGTH, strength);
    }
    return true;
}

static void add_categories(ds_table *table, const ds_labelling *categories, ds_search words)
{
    for (size_t i = 0; i < categories->class_count; i++) {
        size_t row = add_if_found(table, words, "category", categories->classes[i], "");
        ds_table_set_text(table, row, CATEGORY, categories->classes[i]);
    }
}

static void add_models(ds_table *table, const ds_study *study, ds_search words)
{
    ds_buffer metadata = {0};

    for (const ds_model *model = study->models; model < study->models + study->model_count; model++) {
        ds_buffer_clear(&metadata);
        for (size_t i = 0; i < model->record->metadata_count; i++) {
            const char *value = model->record->metadata[i].value;
            if (*value)
                ds_buffer_format(&metadata, "%s%s", metadata.size ? ", " : "", value);
        }

        size_t row = add_if_found(table, words, "model", model->name, ds_buffer_string(&metadata));
        ds_table_set_text(table, row, MODEL, model->name);
    }
    ds_buffer_free(&metadata);
}

static bool add_labels(ds_table *table, const ds_study *study, ds_search words, ds_arena *arena,
                       ds_error *err)
{
    const ds_table *labels = ds_labels_table(study, NULL, arena, err);
    if (!labels)
        return false;

    for (size_t i = 0; i < labels->row_count; i++) {
        size_t row = add_if_found(table, words, "label", ds_get_text(labels, i, "label"),
                                  ds_get_text(labels, i, "note"));
        copy_address(table, row, labels, i);
    }
    return true;
}

/* Returns how many it has added. */
static size_t add_images(ds_table *table, const ds_images_record *images, ds_search words)
{
    size_t found = 0;

    for (size_t i = 0; i < images->count && found < MOST_IMAGES; i++) {
        if (!ds_search_texts(words, &images->filenames[i], 1))
            continue;

        size_t row = add_row(table, "image", images->filenames[i], "");
        ds_table_set_number(table, row, ROW, (double)i);
        found++;
    }
    return found;
}

static const char *say_nothing_found(const ds_study *study, const char *words)
{
    if (!study->words)
        return "No dimension, category, model, label or image has these words. After `dimscope describe`, "
               "dimensions can be found by any common word.";
    if (ds_find_word(study, words) == DS_NONE)
        return "These words are not in the study's vocabulary. `dimscope find` takes any words, or a "
               "picture.";
    return "No dimension goes with these words, and no category, model, label or image has them.";
}

static bool load(ui_app *app, ui_view *view, ds_error *err)
{
    static const ds_column columns[] = {
        {"kind", "category, model, label, dimension or image", DS_COLUMN_TEXT, 0},
        {"name", "what was found", DS_COLUMN_TEXT, 0},
        {"detail", "a model's metadata, a label's note, or what a dimension goes with", DS_COLUMN_TEXT, 0},
        {"model", "the model", DS_COLUMN_TEXT, 0},
        {"dim", "the dimension", DS_COLUMN_INTEGER, 0},
        {"row", "the image's row", DS_COLUMN_INTEGER, 0},
        {"category", "the category", DS_COLUMN_TEXT, 0},
        {"strength", "the correlation of the dimension's loadings with that", DS_COLUMN_NUMBER, 2},
    };
    const ds_study *study = app->study;
    ds_table *table = ds_table_new(&view->arena, columns, DS_COUNT(columns), err);
    if (!table)
        return false;

    ds_search words = ds_search_for(view->words, &view->arena);
    add_categories(table, &study->images->categories, words);
    add_models(table, study, words);
    if (!add_labels(table, study, words, &view->arena, err))
        return false;
    if (!add_dims(table, study, view->words, &view->arena, err))
        return false;
    size_t images = add_images(table, study->images, words);

    ui_content content = {.type = &ui_list_pane,
                          .table = table,
                          .name = "found",
                          .empty = say_nothing_found(study, view->words),
                          .columns = "kind,name,model,dim,strength,detail"};
    if (!ds_table_check(table, err) || !ui_pane_show(view->panes, content, err))
        return false;

    ui_pane_title(view->panes, "\"%s\" in the study%s", view->words,
                  images == MOST_IMAGES ? " (only the first images)" : "");
    return true;
}

const ui_view_type ui_find_view = {
    .hints = (const ui_hint[]){{UI_OPEN, "open"}, {0}}, .load = load, .follow = ui_follow_row};

/* Tables with a row per image. */
#include "study/columns.h"

#include "method/describe.h"
#include "study/grid.h"

ds_table *ds_images_table(const ds_study *study, ds_arena *arena, ds_error *err)
{
    static const ds_column columns[] = {ROW_COLUMN, FILENAME_COLUMN, CATEGORY_COLUMN};
    const ds_images_record *images = study->images;
    ds_table *table = ds_table_new(arena, columns, DS_COUNT(columns), err);
    if (!table)
        return NULL;

    for (size_t i = 0; i < images->labelling_count; i++)
        ds_table_add_column(
            table, &(ds_column){images->labellings[i].name, "a label of the image", DS_COLUMN_TEXT, 0});
    ds_table_add_column(table, &(ds_column){"path", "where the original is", DS_COLUMN_TEXT, 0});

    for (size_t row = 0; row < images->count; row++) {
        ds_table_add_row(table);
        ds_table_put_number(table, (double)row);
        ds_table_put_text(table, images->filenames[row]);
        ds_table_put_text(table, ds_labelling_class(&images->categories, row));
        for (size_t i = 0; i < images->labelling_count; i++)
            ds_table_put_text(table, ds_labelling_class(&images->labellings[i], row));
        ds_table_put_text(table, images->paths[row]);
    }
    return ds_table_finished(table, err);
}

bool ds_top_list_make(const float *values, size_t stride, const ds_images_record *images, bool capped,
                      ds_top_list *top, ds_error *err)
{
    ds_classes classes = {capped && ds_grids_are_capped(images) ? images->categories.class_count : 0,
                          images->categories.of_row};
    size_t found = 0;

    *top = (ds_top_list){0};
    if (!ds_top_rows_capped(values, images->count, stride, classes, DS_STORED_TOP, top->rows, &found, err))
        return false;

    top->count = (uint32_t)found;
    for (size_t i = 0; i < found; i++)
        top->loadings[i] = values[top->rows[i] * stride];
    return true;
}

bool ds_study_top(const ds_study *study, ds_address dim, bool capped, ds_top_list *top, ds_error *err)
{
    if (capped && !dim.model->description_stale)
        return ds_fit_read_top(study->store, dim.model->fit, dim.dim, top, err);

    ds_arena scratch = {0};
    const float *column = ds_fit_read_column(study->store, dim.model->fit, dim.dim, &scratch, err);
    bool ok = false;
    if (column)
        ok = ds_top_list_make(column, 1, study->images, capped, top, err);

    ds_arena_free(&scratch);
    return ok;
}

ds_table *ds_top_table(const ds_study *study, const ds_top_list *top, ds_arena *arena, ds_error *err)
{
    static const ds_column columns[] = {
        {"position", "its place in the grid, from 0", DS_COLUMN_INTEGER, 0},
        ROW_COLUMN,
        FILENAME_COLUMN,
        CATEGORY_COLUMN,
        LOADING_COLUMN,
    };
    ds_table *table = ds_table_new(arena, columns, DS_COUNT(columns), err);
    if (!table)
        return NULL;

    for (size_t i = 0; i < top->count; i++) {
        ds_table_add_row(table);
        ds_table_put_number(table, (double)i);
        ds_table_put_number(table, top->rows[i]);
        ds_table_put_text(table, study->images->filenames[top->rows[i]]);
        ds_table_put_text(table, ds_labelling_class(&study->images->categories, top->rows[i]));
        ds_table_put_number(table, top->loadings[i]);
    }
    return ds_table_finished(table, err);
}

static void put_loadings(ds_table *table, const float *loadings, size_t count)
{
    if (ds_table_add_rows(table, count) == DS_NONE)
        return;

    ds_cell *rows = table->cells[0], *values = table->cells[1];
    for (size_t row = 0; row < count; row++) {
        rows[row].number = (double)row;
        values[row].number = loadings[row];
    }
}

ds_table *ds_loadings_table(const ds_study *study, ds_address dim, ds_arena *arena, ds_error *err)
{
    static const ds_column columns[] = {ROW_COLUMN, LOADING_COLUMN};
    ds_table *table = ds_table_new(arena, columns, DS_COUNT(columns), err);
    if (!table)
        return NULL;

    ds_arena scratch = {0};
    const float *loadings = ds_fit_read_column(study->store, dim.model->fit, dim.dim, &scratch, err);
    if (loadings)
        put_loadings(table, loadings, dim.model->fit->rows);

    ds_arena_free(&scratch);
    return loadings ? ds_table_finished(table, err) : NULL;
}

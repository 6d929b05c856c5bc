#include "catalog/dims.h"

#include <math.h>

#include "analysis/analysis.h"
#include "base/small.h"
#include "labels/labels.h"
#include "study/columns.h"

static const ds_column DIM_COLUMNS[] = {
#define COLUMN(put, ...) __VA_ARGS__,
#include "catalog/dim_columns.def"
#undef COLUMN
};
const size_t ds_dim_column_count = DS_COUNT(DIM_COLUMNS);

static void put_dim(ds_table *table, const ds_study *study, const ds_label_list *labels, ds_address dim)
{
    const ds_dim_summary *summary = &dim.model->fit->dims[dim.dim];
    const ds_scores_record *scores = dim.model->scores;
    ds_verdict verdict = ds_labels_verdict(labels, dim);
    ds_name name = ds_name_of(study, dim);

    ds_table_add_row(table);
#define COLUMN(put, ...) put;
#include "catalog/dim_columns.def"
#undef COLUMN
}

static void copy_column(ds_table *table, const ds_study *study, const size_t *first_row,
                        const ds_table *shares, size_t from)
{
    enum { MODEL, DIM };
    size_t to = ds_table_add_column(table, &shares->columns[from]);

    for (size_t row = 0; row < shares->row_count; row++) {
        const ds_model *model = ds_study_find(study, ds_table_text(shares, row, MODEL));
        size_t first = first_row[model - study->models];
        size_t dim = (size_t)ds_table_number(shares, row, DIM);

        if (first != DS_NONE)
            ds_table_copy_cell(table, first + dim, to, shares, row, from);
    }
}

/* The columns that an analysis lends, while its result holds. `first_row` is per model, or DS_NONE. */
static bool add_lent_columns(ds_table *table, const ds_study *study, const ds_analysis *analysis,
                             const size_t *first_row, ds_arena *scratch, ds_error *err)
{
    ds_request request = {.analysis = analysis};
    ds_analysis_status status;
    ds_result result;
    if (!ds_request_status(study, &request, &status, scratch, err))
        return false;

    /* A result that has just been replaced, or is damaged, must not hide the dimensions. */
    if (status.state != DS_READY || !ds_result_read(study->store, status.result, &result, scratch, err))
        return true;

    const ds_table *shares = result.tables->table;
    for (size_t column = 0; column < shares->column_count; column++) {
        if (ds_text_ends(shares->columns[column].name, analysis->dim_suffix))
            copy_column(table, study, first_row, shares, column);
    }
    return true;
}

static bool fill(ds_table *table, const ds_study *study, const ds_model *only, bool with_metadata,
                 ds_arena *scratch, ds_error *err)
{
    ds_label_list labels;
    if (!ds_labels_load(study, scratch, &labels, err))
        return false;

    if (!only)
        ds_table_reserve(table, ds_study_count_dims(study));

    size_t *model_of_row = ds_few(scratch, size_t, ds_study_count_dims(study));
    size_t *first_row = ds_few(scratch, size_t, study->model_count);
    size_t rows = 0;
    for (size_t i = 0; i < study->model_count; i++) {
        const ds_model *model = &study->models[i];

        first_row[i] = DS_NONE;
        if (!model->fit || (only && model != only))
            continue;

        first_row[i] = rows;
        for (size_t dim = 0; dim < model->fit->width; dim++) {
            put_dim(table, study, &labels, (ds_address){model, dim});
            model_of_row[rows++] = i;
        }
    }

    for (size_t i = 0; i < ds_analysis_count; i++) {
        const ds_analysis *analysis = ds_analyses[i];
        if (analysis->dim_suffix && !add_lent_columns(table, study, analysis, first_row, scratch, err))
            return false;
    }

    if (!with_metadata)
        return true;
    return ds_add_metadata_columns(table, study, model_of_row, err);
}

ds_table *ds_dims_table(const ds_study *study, const ds_model *model, bool with_metadata, ds_arena *arena,
                        ds_error *err)
{
    ds_table *table = ds_table_new(arena, DIM_COLUMNS, DS_COUNT(DIM_COLUMNS), err);
    if (!table)
        return NULL;

    ds_arena scratch = {0};
    bool ok = fill(table, study, model, with_metadata, &scratch, err);
    ds_arena_free(&scratch);
    return ok ? ds_table_finished(table, err) : NULL;
}

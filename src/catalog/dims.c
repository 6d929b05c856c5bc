#include "catalog/dims.h"

#include <math.h>

#include "analysis/analysis.h"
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
    ds_table_add_row(table);
#define COLUMN(put, ...) put;
#include "catalog/dim_columns.def"
#undef COLUMN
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
    for (size_t from = 0; from < shares->column_count; from++) {
        if (!ds_text_ends(shares->columns[from].name, analysis->dim_suffix))
            continue;
        size_t to = ds_table_add_column(table, &shares->columns[from]);
        for (size_t row = 0; row < shares->row_count; row++) {
            size_t first = first_row[ds_study_find(study, ds_table_text(shares, row, 0)) - study->models];
            if (first != DS_NONE)
                ds_table_copy_cell(table, first + (size_t)ds_table_number(shares, row, 1), to, shares, row,
                                   from);
        }
    }
    return true;
}

ds_table *ds_dims_table(const ds_study *study, const ds_model *model, bool with_metadata, ds_arena *arena,
                        ds_error *err)
{
    ds_arena scratch = {0};
    ds_label_list labels;
    ds_table *table = ds_table_new(arena, DIM_COLUMNS, DS_COUNT(DIM_COLUMNS), err);
    size_t *model_of_row = ds_new(&scratch, size_t, ds_study_count_dims(study), err), rows = 0;
    size_t *first_row = ds_new(&scratch, size_t, study->model_count, err);
    bool ok = table && model_of_row && first_row && ds_labels_load(study, &scratch, &labels, err);
    for (size_t i = 0; ok && i < study->model_count; i++) {
        const ds_model *each = &study->models[i];
        first_row[i] = !model || each == model ? rows : DS_NONE;
        for (size_t dim = 0; each->fit && (!model || each == model) && dim < each->fit->width; dim++) {
            put_dim(table, study, &labels, (ds_address){each, dim});
            model_of_row[rows++] = i;
        }
    }
    for (size_t i = 0; ok && i < ds_analysis_count; i++)
        if (ds_analyses[i]->dim_suffix)
            ok = add_lent_columns(table, study, ds_analyses[i], first_row, &scratch, err);
    ok = ok && (!with_metadata || ds_add_metadata_columns(table, study, model_of_row, err));
    ds_arena_free(&scratch);
    return ok ? ds_table_finished(table, err) : NULL;
}

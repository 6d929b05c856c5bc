/* Tables with a row per model, or about one model. */
#include "study/columns.h"

#include <math.h>
#include <stdio.h>
#include <strings.h>

static const ds_column MODEL_COLUMNS[] = {
#define COLUMN(put, ...) __VA_ARGS__,
#include "study/model_columns.def"
#undef COLUMN
};

/* These follow the metadata. */
static const ds_column LAST_COLUMNS[] = {
    {"reference", "1 if it counts in other models' scores", DS_COLUMN_INTEGER, 0},
    FIT_COLUMN,
};

ds_table *ds_table_finished(ds_table *table, ds_error *err)
{
    return ds_table_check(table, err) ? table : NULL;
}

static ds_column_type metadata_type(const ds_study *study, const char *column)
{
    ds_column_type type = DS_COLUMN_INTEGER;
    bool any = false;
    for (size_t i = 0; i < study->model_count; i++) {
        const char *value = ds_model_metadata(study->models[i].record, column);
        double number = 0;
        if (!value)
            continue;
        any = true;
        /* A number would lose the zeros of a code such as 007, and the end of a very long one. */
        if (!ds_parse_number(value, &number) || (value[0] == '0' && value[1] && value[1] != '.') ||
            fabs(number) > 0x1p53)
            return DS_COLUMN_TEXT;
        if (number != floor(number))
            type = DS_COLUMN_NUMBER;
    }
    return any ? type : DS_COLUMN_TEXT;
}

static bool is_taken(const ds_table *table, const char *name)
{
    for (size_t i = 0; i < DS_COUNT(MODEL_COLUMNS); i++)
        if (!strcasecmp(name, MODEL_COLUMNS[i].name))
            return true;
    for (size_t i = 0; i < DS_COUNT(LAST_COLUMNS); i++)
        if (!strcasecmp(name, LAST_COLUMNS[i].name))
            return true;
    return ds_table_find(table, name) != DS_NONE;
}

static bool add_metadata_column(ds_table *table, const ds_study *study, const char *name,
                                const size_t *model_of_row, ds_arena *scratch, ds_error *err)
{
    ds_column declared = {name, "from the models' metadata", metadata_type(study, name), 0};
    while (is_taken(table, declared.name))
        if (!(declared.name = ds_arena_format(scratch, err, "meta_%s", declared.name)))
            return false;
    size_t column = ds_table_add_column(table, &declared);
    for (size_t row = 0; row < table->row_count && !table->failed; row++) {
        if (row && model_of_row[row] == model_of_row[row - 1]) {
            table->cells[column][row] = table->cells[column][row - 1];
            continue;
        }
        const char *value = ds_model_metadata(study->models[model_of_row[row]].record, name);
        double number = 0;
        if (declared.type == DS_COLUMN_TEXT)
            ds_table_set_text(table, row, column, value);
        else if (value && ds_parse_number(value, &number))
            ds_table_set_number(table, row, column, number);
    }
    return true;
}

bool ds_add_metadata_columns(ds_table *table, const ds_study *study, const size_t *model_of_row,
                             ds_error *err)
{
    ds_arena scratch = {0};
    ds_model_record seen = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < study->model_count; i++) {
        const ds_model_record *record = study->models[i].record;
        for (size_t j = 0; ok && j < record->metadata_count; j++) {
            const char *name = record->metadata[j].column;
            if (!ds_model_metadata(&seen, name))
                ok = ds_model_set_metadata(&seen, name, "seen", &scratch, err) &&
                     add_metadata_column(table, study, name, model_of_row, &scratch, err);
        }
    }
    ds_arena_free(&scratch);
    return ok;
}

static void put_model(ds_table *table, const ds_study *study, const ds_model *model)
{
    const ds_fit_record *fit = model->fit;
    ds_table_add_row(table);
#define COLUMN(put, ...) put;
#include "study/model_columns.def"
#undef COLUMN
}

ds_table *ds_models_table(const ds_study *study, ds_arena *arena, ds_error *err)
{
    ds_table *table = ds_table_new(arena, MODEL_COLUMNS, DS_COUNT(MODEL_COLUMNS), err);
    size_t *model_of_row = ds_new(arena, size_t, study->model_count, err);
    if (!table || !model_of_row)
        return NULL;
    for (size_t i = 0; i < study->model_count; i++) {
        put_model(table, study, &study->models[i]);
        model_of_row[i] = i;
    }
    if (!ds_add_metadata_columns(table, study, model_of_row, err))
        return NULL;
    size_t reference = ds_table_add_column(table, &LAST_COLUMNS[0]);
    size_t fit = ds_table_add_column(table, &LAST_COLUMNS[1]);
    for (size_t i = 0; i < study->model_count; i++) {
        const ds_model *model = &study->models[i];
        ds_table_set_number(table, i, reference, !model->record->outside);
        if (model->fit)
            ds_table_set_text(table, i, fit, ds_fit_text(model->fit).text);
    }
    return ds_table_finished(table, err);
}

ds_table *ds_bandwidths_table(const ds_model *model, ds_arena *arena, ds_error *err)
{
    static const ds_column columns[] = {
        ALPHA_COLUMN,
        STABILITY_COLUMN,
        VARIANCE_COLUMN,
        {"harmonic", "the harmonic mean of those two", DS_COLUMN_NUMBER, 3},
        {"selected", "1 for the bandwidth that was kept", DS_COLUMN_INTEGER, 0},
    };
    ds_table *table = ds_table_new(arena, columns, DS_COUNT(columns), err);
    if (!table)
        return NULL;
    for (size_t i = 0; model->fit && i < model->fit->curve_count; i++) {
        const ds_curve_point *point = &model->fit->curve[i];
        ds_table_add_row(table);
        ds_table_put_number(table, point->alpha);
        ds_table_put_number(table, point->stability);
        ds_table_put_number(table, point->explained_variance);
        ds_table_put_number(table, point->harmonic);
        ds_table_put_number(table, point->alpha == model->fit->alpha);
    }
    return ds_table_finished(table, err);
}

ds_table *ds_distances_table(const ds_model *model, ds_arena *arena, ds_error *err)
{
    static const ds_column columns[] = {
        {"distance", "the middle of the bin", DS_COLUMN_NUMBER, 0},
        {"pairs", "pairs of images that far apart", DS_COLUMN_INTEGER, 0},
    };
    const ds_kernel_record *kernel = model->kernel;
    ds_table *table = ds_table_new(arena, columns, DS_COUNT(columns), err);
    if (!table)
        return NULL;
    for (size_t i = 0; kernel && i < kernel->bin_count; i++) {
        ds_table_add_row(table);
        ds_table_put_number(table, ((double)i + 0.5) * kernel->largest / (double)kernel->bin_count);
        ds_table_put_number(table, (double)kernel->bins[i]);
    }
    return ds_table_finished(table, err);
}

ds_table *ds_changes_table(const ds_study *study, const ds_model *model, ds_arena *arena, ds_error *err)
{
    static const ds_column columns[] = {
        {"old_dim", "its number in the previous fit", DS_COLUMN_INTEGER, 0},
        MODEL_COLUMN,
        DIM_COLUMN,
        {"cos2", "squared cosine between the old and the new", DS_COLUMN_NUMBER, 3},
        NAMING_COLUMN,
    };
    ds_table *table = ds_table_new(arena, columns, DS_COUNT(columns), err);
    if (!table)
        return NULL;
    for (size_t i = 0; model->fit && i < model->fit->previous.width; i++) {
        const ds_lineage *previous = &model->fit->previous;
        ds_table_add_row(table);
        ds_table_put_number(table, (double)i);
        ds_table_put_text(table, model->name);
        if (previous->became[i] < 0)
            continue;
        ds_table_put_number(table, previous->became[i]);
        ds_table_put_number(table, previous->cos2[i]);
        ds_put_dim_name(table, study, (ds_address){model, (size_t)previous->became[i]});
    }
    return ds_table_finished(table, err);
}

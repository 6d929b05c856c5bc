/* Tables with a row per model, or about one model. */
#include "study/columns.h"

#include <math.h>
#include <strings.h>

#include "base/small.h"
#include "study/extraction.h"

static const ds_column MODEL_COLUMNS[] = {
#define COLUMN(put, ...) __VA_ARGS__,
#include "study/model_columns.def"
#undef COLUMN
};

/* These follow the metadata. */
static const ds_column LAST_COLUMNS[] = {
    {"reference", "1 if it counts in other models' scores", DS_COLUMN_INTEGER, 0},
    FIT_COLUMN,
    LOW_COLUMN,
    HIGH_COLUMN,
    {"twins", "its copies, with which it shares one vote", DS_COLUMN_TEXT, 0},
    {"doubt", "why it does not vote until `reference add`", DS_COLUMN_TEXT, 0},
};
enum { REFERENCE, FIT, LOW, HIGH, TWINS, DOUBT };

ds_table *ds_table_finished(ds_table *table, ds_error *err)
{
    return ds_table_check(table, err) ? table : NULL;
}

/* A number would lose the zeros of a code such as 007, and the end of a very long one. */
static bool is_plain_number(const char *text, double *number)
{
    bool has_leading_zero = text[0] == '0' && text[1] && text[1] != '.';
    return !has_leading_zero && ds_parse_number(text, number) && fabs(*number) <= 0x1p53;
}

static ds_column_type metadata_type(const ds_study *study, const char *column)
{
    size_t numbers = 0, fractions = 0;

    for (size_t i = 0; i < study->model_count; i++) {
        const char *value = ds_model_metadata(study->models[i].record, column);
        double number = 0;
        if (!value)
            continue;
        if (!is_plain_number(value, &number))
            return DS_COLUMN_TEXT;

        numbers++;
        fractions += number != floor(number);
    }

    if (numbers == 0)
        return DS_COLUMN_TEXT;
    return fractions ? DS_COLUMN_NUMBER : DS_COLUMN_INTEGER;
}

static bool is_among(const char *name, const ds_column *columns, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (strcasecmp(name, columns[i].name) == 0)
            return true;
    }
    return false;
}

static bool is_taken(const ds_table *table, const char *name)
{
    return is_among(name, MODEL_COLUMNS, DS_COUNT(MODEL_COLUMNS)) ||
           is_among(name, LAST_COLUMNS, DS_COUNT(LAST_COLUMNS)) || ds_table_find(table, name) != DS_NONE;
}

static void add_metadata_column(ds_table *table, const ds_study *study, const char *name,
                                const size_t *model_of_row, ds_arena *scratch)
{
    ds_column declared = {name, "from the models' metadata", metadata_type(study, name), 0};
    while (is_taken(table, declared.name))
        declared.name = ds_format(scratch, "meta_%s", declared.name);
    size_t column = ds_table_add_column(table, &declared);

    for (size_t row = 0; row < table->row_count && !table->failed; row++) {
        if (row > 0 && model_of_row[row] == model_of_row[row - 1]) {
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
}

bool ds_add_metadata_columns(ds_table *table, const ds_study *study, const size_t *model_of_row,
                             ds_error *err)
{
    ds_arena scratch = {0};
    ds_column *added = NULL;
    size_t added_count = 0;

    for (size_t i = 0; i < study->model_count; i++) {
        const ds_model_record *record = study->models[i].record;

        for (size_t j = 0; j < record->metadata_count; j++) {
            const char *name = record->metadata[j].column;
            if (is_among(name, added, added_count))
                continue;

            ds_append(&scratch, added, added_count, (ds_column){.name = name});
            add_metadata_column(table, study, name, model_of_row, &scratch);
        }
    }

    ds_arena_free(&scratch);
    return ds_table_check(table, err);
}

static void put_model(ds_table *table, const ds_study *study, const ds_model *model)
{
    const ds_fit_record *fit = model->fit;

    ds_table_add_row(table);
#define COLUMN(put, ...) put;
#include "study/model_columns.def"
#undef COLUMN
}

static void add_last_columns(ds_table *table, const ds_study *study, ds_arena *arena)
{
    size_t first = table->column_count;
    for (size_t i = 0; i < DS_COUNT(LAST_COLUMNS); i++)
        ds_table_add_column(table, &LAST_COLUMNS[i]);

    for (size_t row = 0; row < study->model_count && !table->failed; row++) {
        const ds_model *model = &study->models[row];
        ds_estimate universality = ds_universality_of((ds_address){model, DS_NONE});

        ds_table_set_number(table, row, first + REFERENCE, model->votes);
        if (model->fit)
            ds_table_set_text(table, row, first + FIT, ds_fit_text(model->fit).text);
        ds_table_set_number(table, row, first + LOW, universality.low);
        ds_table_set_number(table, row, first + HIGH, universality.high);
        ds_table_set_text(table, row, first + TWINS, ds_model_twins(study, model, arena));
        if (model->doubted)
            ds_table_set_text(table, row, first + DOUBT, "paired by position, and at chance");
    }
}

static bool is_outdated(const ds_model *model)
{
    return ds_extraction_age_of(model->record) == DS_EXTRACTION_OUTDATED;
}

/* Only if some model is. */
static void add_outdated_column(ds_table *table, const ds_study *study)
{
    static const ds_column declared = {
        "outdated", "1 if an earlier `extract` missed the network's own representation; extract it again",
        DS_COLUMN_INTEGER, 0};

    size_t outdated = 0;
    for (size_t row = 0; row < study->model_count; row++)
        outdated += is_outdated(&study->models[row]);
    if (outdated == 0)
        return;

    size_t column = ds_table_add_column(table, &declared);
    for (size_t row = 0; row < study->model_count; row++)
        ds_table_set_number(table, row, column, is_outdated(&study->models[row]));
}

ds_table *ds_models_table(const ds_study *study, ds_arena *arena, ds_error *err)
{
    ds_table *table = ds_table_new(arena, MODEL_COLUMNS, DS_COUNT(MODEL_COLUMNS), err);
    if (!table)
        return NULL;

    size_t *model_of_row = ds_few(arena, size_t, study->model_count);
    for (size_t i = 0; i < study->model_count; i++) {
        put_model(table, study, &study->models[i]);
        model_of_row[i] = i;
    }

    if (!ds_add_metadata_columns(table, study, model_of_row, err))
        return NULL;
    add_last_columns(table, study, arena);
    add_outdated_column(table, study);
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
        {"dropped_on_sample", "it lost on a sample of this many images, and has the measures from there",
         DS_COLUMN_INTEGER, 0},
        {"variance_error", "the standard error of an explained variance from sampled pairs", DS_COLUMN_NUMBER,
         6},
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

        ds_curve_sampling sampling = ds_fit_sampling(model->fit, point->alpha);
        ds_table_put_number(table, sampling.dropped_at > 0 ? (double)sampling.dropped_at : NAN);
        ds_table_put_number(table, sampling.variance_error > 0 ? sampling.variance_error : NAN);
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
        NAME_COLUMN,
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
        ds_address dim = {model, (size_t)previous->became[i]};
        ds_put_dim_name(table, study, dim);
        ds_put_name(table, study, dim);
    }
    return ds_table_finished(table, err);
}

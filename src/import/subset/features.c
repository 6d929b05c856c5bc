/* A model's features or matrix in a subset. Those from before an append are whole again if the subset has no
 * later rows, and otherwise go on waiting. */
#include "import/subset/private.h"

#include <string.h>

#include "base/hash.h"
#include "compute/matrix_model.h"
#include "import/arrays/features.h"
#include "store/earlier.h"
#include "store/heat.h"
#include "study/extraction.h"

typedef struct {
    const ds_subset *subset;
    const ds_features_record *matrix;
    size_t side;  /* of the part that is kept */
    double *line; /* a whole row */
} cut_matrix;

static bool read_cut_rows(void *context, size_t first, size_t count, double *out, ds_error *err)
{
    const cut_matrix *cut = context;
    const size_t *rows = cut->subset->rows;

    for (size_t i = 0; i < count; i++) {
        if (!ds_features_read(cut->subset->from, cut->matrix, rows[first + i], 1, cut->line, err))
            return false;
        for (size_t j = 0; j < cut->side; j++)
            out[i * cut->side + j] = cut->line[rows[j]];
    }
    return true;
}

/* With missing pairs, a part may fall into pieces that no pair connects. It is then left out. */
static bool cut_pairs(const ds_subset_model *work, const ds_features_record *whole, ds_features_record *cut,
                      ds_error *err)
{
    ds_subset *subset = work->subset;
    cut_matrix source = {subset, whole, cut->rows, ds_new(&subset->arena, double, whole->columns, err)};
    if (!source.line)
        return false;

    ds_given_matrix matrix = {.kind = (ds_source_kind)whole->kind,
                              .values = {cut->rows, cut->rows, read_cut_rows, &source},
                              .images = &subset->images};
    if (ds_matrix_model_write(NULL, &matrix, cut, err))
        return ds_matrix_model_write(subset->to, &matrix, cut, err);
    if (err->kind != DS_FAILURE)
        return false;

    ds_warn(subset->progress, "%s has no matrix in the subset: %s", work->model->name, err->message);
    cut->rows = 0;
    return true;
}

static bool renew_fingerprint(ds_subset *subset, const ds_features_record *whole, ds_features_record *cut,
                              ds_error *err)
{
    ds_arena scratch = {0};
    double *row = ds_new(&scratch, double, whole->columns, err);

    bool ok = row != NULL;
    cut->fingerprint = 0;
    for (size_t i = 0; ok && i < cut->rows; i++) {
        ok = ds_features_read(subset->from, whole, subset->rows[i], 1, row, err);
        cut->fingerprint = ds_hash_number(cut->fingerprint, ds_feature_row_hash(row, whole->columns));
    }

    ds_arena_free(&scratch);
    return ok;
}

static bool cut_features(ds_subset *subset, const ds_features_record *whole, ds_features_record *cut,
                         ds_error *err)
{
    if (!ds_subset_cut_blob(subset, &cut->values, 1, whole->rows, subset->rows, cut->rows, err))
        return false;
    return renew_fingerprint(subset, whole, cut, err);
}

static bool take_cells(const ds_subset_model *work, const ds_features_record *whole,
                       const ds_features_record *cut, ds_error *err)
{
    ds_subset *subset = work->subset;
    ds_heat_record *heat = NULL;
    if (!ds_heat_get(subset->from, whole, &subset->arena, &heat, err))
        return false;
    if (!heat)
        return true;

    ds_blob *blobs[] = {&heat->values, &heat->regions, &heat->means};
    for (size_t i = 0; i < DS_COUNT(blobs); i++)
        if (!ds_subset_cut_blob(subset, blobs[i], 1, heat->rows, subset->rows, cut->rows, err))
            return false;

    heat->model = work->id;
    heat->rows = cut->rows;
    heat->made.inputs = cut->fingerprint;
    return ds_subset_stage(subset, &ds_heat_type, heat, err);
}

/* So that `extract` knows that the texts are still those that the model read. */
static void renew_hash_of_texts(const ds_subset_model *work, size_t whole_rows, size_t rows,
                                ds_model_record *record)
{
    ds_subset *subset = work->subset;
    const char *stated = ds_model_metadata(record, DS_INPUTS_COLUMN);
    if (!stated || !ds_model_metadata(record, DS_TEXT_COLUMN))
        return;

    uint64_t before = ds_hash_of_texts_read(record, subset->study->images, whole_rows);
    if (strcmp(stated, ds_inputs_text(before).text) != 0)
        return;

    uint64_t after = ds_hash_of_texts_read(record, &subset->images, rows);
    ds_error ignored; /* `extract` then asks for --replace */
    ds_model_set_metadata(record, DS_INPUTS_COLUMN, ds_inputs_text(after).text, &subset->arena, &ignored);
}

static bool take_input(const ds_subset_model *work, ds_model_record *record, ds_error *err)
{
    ds_subset *subset = work->subset;
    const ds_features_record *whole = work->model->input;
    if (!whole &&
        !ds_earlier_features_get(subset->from, work->model->record->id, &subset->arena, (void *)&whole, err))
        return false;
    if (!whole)
        return true;

    ds_features_record cut = *whole;
    cut.model = work->id;
    cut.rows = ds_subset_count_within(subset, whole->rows);
    cut.made.inputs = ds_subset_inputs(subset, whole->made.inputs);
    if (!cut.rows) {
        ds_warn(subset->progress, "%s has none of these images yet", work->model->name);
        return true;
    }

    bool is_matrix = whole->kind != DS_SOURCE_FEATURES;
    bool ok = is_matrix ? cut_pairs(work, whole, &cut, err) : cut_features(subset, whole, &cut, err);
    if (!ok || !cut.rows)
        return ok;

    renew_hash_of_texts(work, whole->rows, cut.rows, record);
    if (cut.rows < subset->count)
        return ds_subset_stage(subset, &ds_earlier_features_type, &cut, err);
    if (!take_cells(work, whole, &cut, err))
        return false;
    return ds_subset_stage(subset, &ds_features_type, &cut, err);
}

static bool take_scene_features(const ds_subset_model *work, ds_error *err)
{
    if (!work->model->scene_features)
        return true;

    ds_features_record features = *work->model->scene_features;
    features.key = DS_KEY(work->id, work->subset->scene_set);
    if (!ds_subset_copy_blob(work->subset, &features.values, err))
        return false;
    return ds_subset_stage(work->subset, &ds_features_type, &features, err);
}

bool ds_subset_take_features(const ds_subset_model *work, ds_model_record *record, ds_error *err)
{
    if (!take_input(work, record, err))
        return false;
    return take_scene_features(work, err);
}

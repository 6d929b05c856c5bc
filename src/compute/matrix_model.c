#include "compute/matrix_model.h"

#include "base/hash.h"
#include "format/dtype.h"
#include "solver/matrix.h"

/* The fingerprint is made as an RDM's hash is, so that a recording of the same values is known for one. */
static bool write_rows(ds_blob_writer *writer, const ds_feature_source *source, uint64_t *fingerprint,
                       ds_arena *scratch, ds_error *err)
{
    size_t size = source->rows;
    double *values = ds_new(scratch, double, size, err);
    float *stored = ds_new(scratch, float, size, err);
    if (!values || !stored)
        return false;

    *fingerprint = 0;
    for (size_t row = 0; row < size; row++) {
        if (!source->read(source->context, row, 1, values, err))
            return false;
        *fingerprint = ds_hash_bytes(*fingerprint, values, size * sizeof *values);

        for (size_t column = 0; column < size; column++)
            stored[column] = (float)values[column];
        if (writer && !ds_blob_append(writer, stored, size * sizeof *stored, err))
            return false;
    }
    return true;
}

static bool write_matrix(ds_store *store, const ds_given_matrix *matrix, ds_features_record *record,
                         ds_arena *scratch, ds_error *err)
{
    const char **names = ds_images_names(matrix->images, scratch, err);
    if (!names)
        return false;

    ds_matrix_survey survey;
    if (!ds_matrix_check(&survey, &matrix->values, matrix->kind, names, err))
        return false;

    record->kind = matrix->kind;
    record->rows = matrix->values.rows;
    record->columns = matrix->values.columns;
    record->dtype = DS_FLOAT32;
    record->observed_pairs = survey.observed_pairs;
    if (!store)
        return write_rows(NULL, &matrix->values, &record->fingerprint, scratch, err);

    ds_blob_writer *writer = ds_blob_begin(store, err);
    if (!writer)
        return false;
    bool ok = write_rows(writer, &matrix->values, &record->fingerprint, scratch, err);
    return ds_blob_end(writer, ok, &record->values, err);
}

bool ds_matrix_model_write(ds_store *store, const ds_given_matrix *matrix, ds_features_record *record,
                           ds_error *err)
{
    ds_arena scratch = {0};
    bool ok = write_matrix(store, matrix, record, &scratch, err);

    ds_arena_free(&scratch);
    return ok;
}

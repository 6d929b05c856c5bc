/* A dissimilarity matrix: square, one triangle of a square, or condensed as SciPy's and MATLAB's pdist give
 * it. */
#include <math.h>

#include "base/hash.h"
#include "base/text.h"
#include "import/neural/neural.h"

#define ASYMMETRY 1e-3 /* of the largest value: float16's rounding */

enum { IMAGE_LIMIT = 30000 };

typedef struct {
    const char *name;
    const double *values;
    size_t size;
    bool condensed;
    bool upper, lower; /* which triangles are filled in */
} matrix;

/* For i < j. */
static double entry(const matrix *m, size_t i, size_t j)
{
    if (m->condensed)
        return m->values[i * m->size - i * (i + 1) / 2 + j - i - 1];
    double upper = m->values[i * m->size + j], lower = m->values[j * m->size + i];
    return m->upper && m->lower ? upper / 2 + lower / 2 : m->upper ? upper : lower;
}

static bool find_size(const ds_neural *neural, size_t expected, matrix *m, ds_error *err)
{
    const ds_array *array = neural->array;
    m->condensed = DS_MIN(array->rows, array->columns) == 1 &&
                   array->rows * array->columns == expected * (expected - 1) / 2;
    m->size = m->condensed ? expected : array->rows;
    if (!m->condensed && array->rows != array->columns)
        return ds_fail(
            err, "%s is %zu×%zu, but a dissimilarity matrix is square, or else the %zu pairs of %zu images",
            array->name, array->rows, array->columns, expected * (expected - 1) / 2, expected);
    return m->size <= IMAGE_LIMIT ||
           ds_fail(err, "%s is past the limit of %s images in a dissimilarity matrix", array->name,
                   ds_count_text(IMAGE_LIMIT).text);
}

static bool check_square(matrix *m, ds_error *err)
{
    double largest = 0, gap = 0;
    size_t worst[2] = {0, 0};
    for (size_t i = 0; i < m->size; i++) {
        for (size_t j = i + 1; j < m->size; j++) {
            double upper = m->values[i * m->size + j], lower = m->values[j * m->size + i];
            m->upper |= fabs(upper) > 0;
            m->lower |= fabs(lower) > 0;
            largest = fmax(largest, fabs(upper));
            if (fabs(upper - lower) > gap) {
                gap = fabs(upper - lower);
                worst[0] = i;
                worst[1] = j;
            }
        }
    }
    return !m->upper || !m->lower || gap <= ASYMMETRY * largest ||
           ds_fail(err,
                   "%s is not symmetric: at row %zu, column %zu (counted from 0) its triangles differ by %g; "
                   "are rows and columns in the same order?",
                   m->name, worst[0], worst[1], gap);
}

static bool check_values(const ds_neural *neural, const matrix *m, ds_error *err)
{
    double least = INFINITY, most = -INFINITY, sum = 0, diagonal = 0, count = (double)neural->trial_count;
    for (size_t a = 0; a < neural->trial_count; a++) {
        size_t i = neural->trials[a].row;
        diagonal += m->condensed ? 0 : m->values[i * m->size + i] / count;
        for (size_t b = 0; b < a; b++) {
            size_t j = neural->trials[b].row;
            double value = entry(m, DS_MIN(i, j), DS_MAX(i, j));
            if (!isfinite(value))
                return ds_fail(err,
                               "%s has NaN or an infinite value for rows %zu and %zu (counted from 0); every "
                               "pair needs a number",
                               m->name, j, i);
            least = fmin(least, value);
            most = fmax(most, value);
            sum += value;
        }
    }
    if (least >= most)
        return ds_fail(err, "%s has the same value for every pair of images, so it tells none apart",
                       m->name);
    return !(diagonal > fmax(sum / (count * (count - 1) / 2), ASYMMETRY * fabs(most))) ||
           ds_fail(err,
                   "%s has a diagonal above its other values, as similarities do; save dissimilarities, such "
                   "as 1 - r",
                   m->name);
}

static bool write_matrix(ds_neural *neural, const matrix *m, ds_recording_record *recording, ds_error *err)
{
    size_t count = recording->rows;
    double *row = ds_new(&neural->arena, double, count, err);
    ds_blob_writer *writer = NULL;
    bool ok = row && (neural->import->array.dry_run || (writer = ds_blob_begin(neural->store, err)));
    for (size_t a = 0; ok && a < count; a++) {
        for (size_t b = 0; b < count; b++) {
            size_t i = neural->trials[a].row, j = neural->trials[b].row;
            row[b] = i == j ? 0 : entry(m, DS_MIN(i, j), DS_MAX(i, j));
        }
        recording->images[a] = (uint32_t)neural->trials[a].image;
        recording->made.inputs = ds_hash_bytes(recording->made.inputs, row, count * sizeof *row);
        ok = (!writer || ds_blob_append(writer, row, count * sizeof *row, err)) &&
             ds_progress_report(neural->progress, (double)a / (double)count, err, "reading");
    }
    return writer ? ds_blob_end(writer, ok, &recording->values, err) : ok;
}

bool ds_neural_read_rdm(ds_neural *neural, ds_error *err)
{
    const ds_neural_import *import = neural->import;
    size_t expected = ds_neural_expected_rows(neural);
    neural->array = ds_array_open(
        import->array.paths[0], &(ds_array_options){.rows = expected, .pooling = import->array.pooling}, err);
    matrix m = {0};
    if (!neural->array || !find_size(neural, expected, &m, err))
        return false;
    m.name = neural->array->name;
    ds_array square = *neural->array;
    square.rows = square.columns = m.size;
    ds_row_names header = {.trust = DS_NAMES_NEARBY};
    if (!m.condensed && square.column_names && !square.row_names_count) {
        header.names = *square.column_names;
        square.row_names = &header;
        square.row_names_count = 1;
    }
    if (m.condensed && square.row_names_count && square.row_names->names.count != m.size)
        square.row_names_count = 0;
    if (!ds_neural_pair(neural, &square, err) ||
        !(m.values = ds_array_load(neural->array, &neural->arena, err)) ||
        (!m.condensed && !check_square(&m, err)) || !check_values(neural, &m, err) ||
        !(neural->recordings = ds_new(&neural->arena, ds_recording_record, 1, err)))
        return false;
    ds_recording_record *recording = &neural->recordings[neural->count++];
    *recording = (ds_recording_record){.subject = import->subject ? import->subject : "",
                                       .region = import->region ? import->region : "",
                                       .rdm = true,
                                       .rows = neural->trial_count,
                                       .images = ds_new(&neural->arena, uint32_t, neural->trial_count, err),
                                       .runs = ds_new(&neural->arena, uint32_t, neural->trial_count, err)};
    return recording->images && recording->runs && write_matrix(neural, &m, recording, err);
}

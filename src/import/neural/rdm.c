/* Dissimilarity matrices as recordings: one, or a stack with one for each subject. */
#include <math.h>

#include "base/hash.h"
#include "base/small.h"
#include "base/text.h"
#include "import/neural/neural.h"
#include "import/neural/stack.h"

#define ROUNDING 1e-3 /* of the largest value, as float16's is */

/* One matrix, on its way to being a recording. */
typedef struct {
    ds_neural *neural;
    const char *title; /* for messages */
    size_t size;
    ds_square square;
    ds_neural_trial *shown; /* the paired images that it has values for */
    size_t shown_count;
} matrix;

static double entry(const matrix *rdm, size_t row, size_t column)
{
    return rdm->square.values[row * rdm->size + column];
}

static bool has_any_pair(const matrix *rdm, size_t row)
{
    const ds_neural *neural = rdm->neural;
    for (size_t i = 0; i < neural->trial_count; i++)
        if (neural->trials[i].row != row && !isnan(entry(rdm, row, neural->trials[i].row)))
            return true;
    return false;
}

static bool find_shown(matrix *rdm, ds_arena *scratch, ds_error *err)
{
    const ds_neural *neural = rdm->neural;
    rdm->shown = ds_new(scratch, ds_neural_trial, neural->trial_count, err);
    if (!rdm->shown)
        return false;

    for (size_t i = 0; i < neural->trial_count; i++)
        if (has_any_pair(rdm, neural->trials[i].row))
            rdm->shown[rdm->shown_count++] = neural->trials[i];

    if (rdm->shown_count < neural->trial_count)
        ds_warn(neural->progress, "%s: left out %s of %s images that are NaN for every pair", rdm->title,
                ds_count_text(neural->trial_count - rdm->shown_count).text,
                ds_count_text(neural->trial_count).text);
    return true;
}

typedef struct {
    double least, most, mean;
} value_range;

static bool measure_pairs(const matrix *rdm, value_range *range, ds_error *err)
{
    *range = (value_range){.least = INFINITY, .most = -INFINITY};
    double pairs = (double)rdm->shown_count * (double)(rdm->shown_count - 1) / 2;
    for (size_t a = 0; a < rdm->shown_count; a++) {
        for (size_t b = 0; b < a; b++) {
            double value = entry(rdm, rdm->shown[a].row, rdm->shown[b].row);
            if (!isfinite(value))
                return ds_fail(
                    err,
                    "%s has NaN or an infinite value for rows %zu and %zu (counted from 0); every pair "
                    "of the images that were shown needs a number",
                    rdm->title, rdm->shown[b].row, rdm->shown[a].row);
            range->least = fmin(range->least, value);
            range->most = fmax(range->most, value);
            range->mean += value / pairs;
        }
    }
    return true;
}

static bool check_values(const matrix *rdm, ds_error *err)
{
    value_range range;
    if (!measure_pairs(rdm, &range, err))
        return false;
    if (range.least >= range.most)
        return ds_fail(err, "%s has the same value for every pair of images, so it tells none apart",
                       rdm->title);

    /* NaN if the file has no diagonal. */
    double diagonal = 0;
    for (size_t a = 0; a < rdm->shown_count; a++)
        diagonal += entry(rdm, rdm->shown[a].row, rdm->shown[a].row) / (double)rdm->shown_count;

    double rounding = ROUNDING * fabs(range.most);
    if (rdm->square.form == DS_ONE_TRIANGLE && diagonal > rounding && diagonal < range.most)
        return ds_fail(
            err,
            "%s is one triangle, with values on its diagonal; if a row and a column are missing, save "
            "it with them, and with 0 on the diagonal",
            rdm->title);
    if (diagonal > fmax(range.mean, rounding))
        return ds_fail(err,
                       "%s has a diagonal above its other values, as similarities do; save dissimilarities, "
                       "such as 1 - r",
                       rdm->title);
    return true;
}

static bool write_rows(const matrix *rdm, ds_blob_writer *writer, double *row, ds_recording_record *recording,
                       ds_error *err)
{
    size_t count = rdm->shown_count;
    for (size_t a = 0; a < count; a++) {
        for (size_t b = 0; b < count; b++)
            row[b] = a == b ? 0 : entry(rdm, rdm->shown[a].row, rdm->shown[b].row);
        /* Images that are alike have similar dissimilarities to all others. */
        if (rdm->neural->order_check && !rdm->neural->count)
            ds_order_check_offer(rdm->neural->order_check, rdm->shown[a].image, row, count);

        recording->images[a] = (uint32_t)rdm->shown[a].image;
        recording->made.inputs = ds_hash_bytes(recording->made.inputs, row, count * sizeof *row);
        if (writer && !ds_blob_append(writer, row, count * sizeof *row, err))
            return false;
        if (!ds_progress_report(rdm->neural->progress, (double)a / (double)count, err, "reading"))
            return false;
    }
    return true;
}

static bool add_recording(matrix *rdm, const char *subject, const char *region, ds_arena *scratch,
                          ds_error *err)
{
    ds_neural *neural = rdm->neural;
    if (!find_shown(rdm, scratch, err) || !check_values(rdm, err))
        return false;

    ds_recording_record recording = {.subject = ds_copy_text(&neural->arena, subject),
                                     .region = ds_copy_text(&neural->arena, region),
                                     .rdm = true,
                                     .rows = rdm->shown_count};
    recording.images = ds_new(&neural->arena, uint32_t, recording.rows, err);
    recording.runs = ds_new(&neural->arena, uint32_t, recording.rows, err);
    double *row = ds_new(scratch, double, recording.rows, err);
    if (!recording.images || !recording.runs || !row)
        return false;

    ds_blob_writer *writer = NULL;
    if (!neural->import->array.dry_run) {
        writer = ds_blob_begin(neural->store, err);
        if (!writer)
            return false;
    }
    bool ok = write_rows(rdm, writer, row, &recording, err);
    if (writer)
        ok = ds_blob_end(writer, ok, &recording.values, err);

    ds_append(&neural->arena, neural->recordings, neural->count, recording);
    return ok;
}

static bool add_each(ds_neural *neural, const ds_matrix_stack *stack, ds_error *err)
{
    for (size_t i = 0; i < stack->squares->count; i++) {
        if (!ds_stack_is_asked_for(stack, i))
            continue;

        ds_arena scratch = {0};
        matrix rdm = {.neural = neural, .title = ds_stack_title(stack, i), .size = stack->squares->size};
        bool ok = ds_squares_load(stack->squares, i, &scratch, &rdm.square, err);
        if (ok)
            ok = add_recording(&rdm, ds_stack_subject(stack, i), ds_stack_region(stack, i), &scratch, err);
        ds_arena_free(&scratch);
        if (!ok)
            return false;
    }
    return true;
}

static bool add_mean(ds_neural *neural, const ds_matrix_stack *stack, ds_error *err)
{
    matrix rdm = {.neural = neural, .title = stack->squares->array->name, .size = stack->squares->size};
    if (!ds_stack_mean(stack, &rdm.square, err))
        return false;

    const char *subject = stack->subject ? stack->subject : "";
    const char *region = stack->region ? stack->region : "";
    return add_recording(&rdm, subject, region, &neural->arena, err);
}

static bool read_stack(ds_neural *neural, ds_squares *squares, ds_error *err)
{
    const ds_array *array = squares->array;
    neural->file_title = ds_format(&neural->arena, "%s (%s)", array->name, array->description);
    ds_matrix_stack stack = {.squares = squares,
                             .arena = &neural->arena,
                             .choices = &neural->choices,
                             .subject = neural->import->subject,
                             .region = neural->import->region};

    ds_pairing pairing;
    if (!ds_stack_pair(&stack, &neural->pairer, &neural->beside, &pairing, err))
        return false;
    if (!ds_neural_take_pairing(neural, &pairing, err))
        return false;

    if (neural->import->array.pooling == DS_POOL_MEAN && squares->count > 1) {
        ds_note(neural->progress, "%s: its %zu matrices are averaged; without --pool, each is a recording",
                array->name, squares->count);
        return add_mean(neural, &stack, err);
    }

    if (!ds_stack_identify(&stack, neural->progress, err))
        return false;
    return add_each(neural, &stack, err);
}

bool ds_neural_read_rdms(ds_neural *neural, ds_error *err)
{
    size_t expected = ds_expected_rows(&neural->pairer, &neural->beside);
    ds_squares *squares = ds_squares_open(neural->import->array.paths[0], expected, err);
    if (!squares)
        return false;

    bool ok = read_stack(neural, squares, err);
    ds_squares_close(squares);
    return ok;
}

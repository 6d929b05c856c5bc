/* Dissimilarity matrices as recordings: one, or a stack with one for each subject. */
#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "base/small.h"
#include "base/text.h"
#include "base/unicode.h"
#include "format/array/squares.h"
#include "import/neural/neural.h"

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

/* The matrices of a file, and whose each is. */
typedef struct {
    ds_neural *neural;
    ds_squares *squares;
    ds_role_table table;
    size_t shared_prefix; /* of the subjects' names: "judgements | " */
} matrix_stack;

static bool all_differ(const ds_sheet *sheet, size_t column)
{
    ds_names names = {.items = sheet->typed[column], .count = sheet->row_count};
    size_t distinct = 0;
    ds_error ignored;
    return ds_count_distinct(&names, &distinct, &ignored) && distinct == names.count;
}

/* Up to the last bar that all the names share. */
static size_t shared_prefix_of(const ds_sheet *sheet, size_t column)
{
    const char *first = ds_sheet_typed(sheet, 0, column);
    size_t length = strlen(first);
    for (size_t row = 1; row < sheet->row_count; row++)
        while (strncmp(ds_sheet_typed(sheet, row, column), first, length) != 0)
            length--;

    while (length && first[length - 1] != '|')
        length--;
    return length + strspn(first + length, " ");
}

/* With no list of subjects or regions, the first texts that tell the matrices apart name the subjects. */
static void take_names_for_subjects(matrix_stack *stack)
{
    ds_role_table *table = &stack->table;
    if (table->column[DS_ROLE_SUBJECT] != DS_NONE || table->column[DS_ROLE_REGION] != DS_NONE)
        return;
    if (stack->neural->choices.heading[DS_ROLE_SUBJECT])
        return;

    for (size_t column = 0; column < table->sheet->column_count; column++) {
        ds_names names = {.items = table->sheet->typed[column], .count = table->sheet->row_count};
        if (ds_array_list_of_names("", &names).kind == DS_LIST_OF_TEXTS && all_differ(table->sheet, column)) {
            table->column[DS_ROLE_SUBJECT] = column;
            stack->shared_prefix = shared_prefix_of(table->sheet, column);
            return;
        }
    }
}

static const char *subject_of(const matrix_stack *stack, size_t index)
{
    const ds_role_table *table = &stack->table;
    const char *asked = stack->neural->import->subject;
    if (table->column[DS_ROLE_SUBJECT] != DS_NONE)
        return ds_role_cell(table, index, DS_ROLE_SUBJECT) + stack->shared_prefix;

    size_t regions = table->column[DS_ROLE_REGION];
    bool is_one_subject =
        stack->squares->count == 1 || (regions != DS_NONE && all_differ(table->sheet, regions));
    if (is_one_subject)
        return asked ? asked : "";
    return ds_format(&stack->neural->arena, "%zu", index + 1);
}

static const char *region_of(const matrix_stack *stack, size_t index)
{
    const char *asked = stack->neural->import->region;
    if (stack->table.column[DS_ROLE_REGION] != DS_NONE)
        return ds_role_cell(&stack->table, index, DS_ROLE_REGION);
    return asked ? asked : "";
}

static bool is_asked_for(const matrix_stack *stack, size_t index)
{
    const ds_neural_import *import = stack->neural->import;
    if (import->subject && !ds_same_word(import->subject, subject_of(stack, index)))
        return false;
    return !import->region || ds_same_word(import->region, region_of(stack, index));
}

static matrix start_matrix(const matrix_stack *stack, size_t index)
{
    matrix rdm = {
        .neural = stack->neural, .title = stack->squares->array->name, .size = stack->squares->size};
    if (stack->squares->count > 1 && index != DS_NONE)
        rdm.title = ds_format(&stack->neural->arena, "%s, matrix %zu,", rdm.title, index + 1);
    return rdm;
}

static bool add_each(const matrix_stack *stack, ds_error *err)
{
    for (size_t i = 0; i < stack->squares->count; i++) {
        if (!is_asked_for(stack, i))
            continue;

        ds_arena scratch = {0};
        matrix rdm = start_matrix(stack, i);
        bool ok = ds_squares_load(stack->squares, i, &scratch, &rdm.square, err);
        if (ok)
            ok = add_recording(&rdm, subject_of(stack, i), region_of(stack, i), &scratch, err);
        ds_arena_free(&scratch);
        if (!ok)
            return false;
    }

    if (!stack->neural->count)
        return ds_fail(err, "%s has no matrix of that --subject and --region; its first is of '%s' and '%s'",
                       stack->squares->array->name, subject_of(stack, 0), region_of(stack, 0));
    return true;
}

static bool add_to_sums(const matrix_stack *stack, size_t index, double *sums, uint32_t *counts,
                        ds_error *err)
{
    ds_arena scratch = {0};
    ds_square square;
    bool ok = ds_squares_load(stack->squares, index, &scratch, &square, err);
    for (size_t cell = 0; ok && cell < stack->squares->size * stack->squares->size; cell++) {
        if (isnan(square.values[cell]))
            continue;
        sums[cell] += square.values[cell];
        counts[cell]++;
    }

    ds_arena_free(&scratch);
    return ok;
}

/* Each pair is averaged over the matrices that have it. */
static bool add_mean(const matrix_stack *stack, ds_error *err)
{
    ds_neural *neural = stack->neural;
    matrix rdm = start_matrix(stack, DS_NONE);
    size_t cells = rdm.size * rdm.size;
    double *means = ds_new(&neural->arena, double, cells, err);
    uint32_t *counts = ds_new(&neural->arena, uint32_t, cells, err);
    if (!means || !counts)
        return false;

    for (size_t i = 0; i < stack->squares->count; i++)
        if (!add_to_sums(stack, i, means, counts, err))
            return false;
    for (size_t cell = 0; cell < cells; cell++)
        means[cell] = counts[cell] ? means[cell] / counts[cell] : NAN;

    rdm.square = (ds_square){.values = means, .form = DS_WHOLE_SQUARE};
    const char *subject = neural->import->subject ? neural->import->subject : "";
    const char *region = neural->import->region ? neural->import->region : "";
    return add_recording(&rdm, subject, region, &neural->arena, err);
}

static bool pair_items(ds_neural *neural, const ds_squares *squares, ds_error *err)
{
    ds_array items = {.name = squares->array->name,
                      .rows = squares->size,
                      .columns = squares->size,
                      .row_lists = squares->item_lists};
    ds_pairing pairing;
    if (!ds_pair_rows(&neural->pairer, &items, &neural->beside, &neural->arena, &pairing, err))
        return false;
    return ds_neural_take_pairing(neural, &pairing, err);
}

static bool read_stack(ds_neural *neural, ds_squares *squares, ds_error *err)
{
    static const ds_column_role roles[] = {DS_ROLE_SUBJECT, DS_ROLE_REGION, DS_ROLE_COUNT};
    const ds_array *array = squares->array;
    neural->file_title = ds_format(&neural->arena, "%s (%s)", array->name, array->description);
    if (squares->count > DS_RECORDING_LIMIT)
        return ds_fail(err, "%s is past the limit of %s matrices", array->name,
                       ds_count_text(DS_RECORDING_LIMIT).text);
    if (!pair_items(neural, squares, err))
        return false;

    matrix_stack stack = {.neural = neural, .squares = squares};
    if (neural->import->array.pooling == DS_POOL_MEAN && squares->count > 1) {
        ds_note(neural->progress, "%s: its %zu matrices are averaged; without --pool, each is a recording",
                array->name, squares->count);
        return add_mean(&stack, err);
    }

    const ds_sheet *sheet =
        ds_sheet_of_lists(array->name, &squares->matrix_lists, squares->count, &neural->arena, err);
    if (!sheet)
        return false;
    stack.table = ds_role_table_of(sheet, roles, &neural->choices, &neural->arena);
    take_names_for_subjects(&stack);
    ds_role_table_report(&stack.table, neural->progress);
    return add_each(&stack, err);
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

#include "import/triplets/import.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "base/small.h"
#include "base/text.h"
#include "format/array.h"
#include "import/triplets/layout.h"
#include "import/triplets/numbering.h"
#include "store/triplets.h"

enum { MOST_HEADER_ROWS = 30, REPORT_EVERY = 1 << 16, METHOD = 1 };

typedef struct {
    const ds_triplet_import *request;
    const ds_progress *progress;
    ds_arena arena;
    ds_numbering concepts;
    ds_asked_columns asked;
    ds_blob_writer *writer; /* NULL in a dry run */

    size_t count, dropped;
    size_t least_index;
    const char *unknown_name; /* the first */
    ds_triplet first;         /* for the user to check */

    ds_triplets_record record;
    ds_triplets_record *old;
} importer;

typedef struct {
    importer *importer;
    const char *path;
    ds_progress progress;
    ds_trial_layout layout;
    size_t trials, rows_above;
    bool by_name; /* as its first trial is */
} trial_file;

static const char *advise_on_range(double index, size_t base, size_t count)
{
    if (base == 0 && index == (double)count)
        return "if the file counts from 1, add --base 1";
    if (base == 1 && index == 0)
        return "if the file counts from 0, leave out --base";
    return "--concepts LIST says what each index stands for";
}

static bool read_index(const importer *im, const char *cell, size_t *index, ds_error *err)
{
    uint64_t whole = 0;
    double number = 0;
    if (ds_parse_count(cell, &whole))
        number = (double)whole;
    else if (!ds_cell_number(cell, &number) || number != floor(number))
        return ds_fail(err, "'%.40s' is not an index; a trial is three whole numbers, the odd one last",
                       cell);

    size_t base = im->request->base, count = im->concepts.index_count;
    if (number < (double)base || number >= (double)(base + count))
        return ds_fail(err, "the index %.40s is out of range, since %s %s run from %zu to %zu; %s", cell,
                       im->request->concepts ? "the names in" : "the indices of", im->concepts.origin, base,
                       base + count - 1, advise_on_range(number, base, count));

    *index = (size_t)number - base;
    return true;
}

static bool has_repeat(const size_t three[3])
{
    return three[0] == three[1] || three[0] == three[2] || three[1] == three[2];
}

static bool find_by_index(importer *im, const char *const cells[3], size_t concepts[3], ds_error *err)
{
    if (!im->concepts.of_index && !ds_numbering_follow_store(&im->concepts, im->progress, &im->arena, err))
        return false;

    size_t indices[3];
    for (size_t i = 0; i < 3; i++) {
        if (!read_index(im, cells[i], &indices[i], err))
            return false;
        im->least_index = DS_MIN(im->least_index, indices[i]);
        concepts[i] = im->concepts.of_index[indices[i]];
    }

    if (has_repeat(indices))
        return ds_fail(err, "an index occurs twice, but a trial shows three different things");
    return true;
}

static bool find_by_name(importer *im, const char *const cells[3], size_t concepts[3], ds_error *err)
{
    for (size_t i = 0; i < 3; i++) {
        size_t image = DS_NONE;
        if (!ds_concept_find(&im->concepts.finder, cells[i], &image, err))
            return false;
        if (image == DS_NONE && ds_cell_number(cells[i], &(double){0}))
            return ds_fail(err, "'%.40s' is a number, but the first trial has names", cells[i]);

        if (image == DS_NONE && !im->unknown_name)
            im->unknown_name = ds_copy_text(&im->arena, cells[i]);
        concepts[i] = ds_numbering_add(&im->concepts, image);
    }
    return true;
}

static bool add_trial(importer *im, const size_t concepts[3], ds_error *err)
{
    if (concepts[0] == DS_NONE || concepts[1] == DS_NONE || concepts[2] == DS_NONE) {
        im->dropped++;
        return true;
    }
    if (has_repeat(concepts))
        return ds_fail(err, "a concept occurs twice, but a trial shows three different things");

    ds_triplet trial = {{(uint32_t)concepts[0], (uint32_t)concepts[1], (uint32_t)concepts[2]}};
    if (!im->count)
        im->first = trial;
    im->count++;

    if (!im->writer)
        return true;
    return ds_blob_append(im->writer, &trial, sizeof trial, err);
}

static bool are_names(const char *const cells[3])
{
    size_t numbers = 0;
    for (size_t i = 0; i < 3; i++)
        if (ds_cell_number(cells[i], &(double){0}))
            numbers++;
    return numbers < 2;
}

static bool take_trial(trial_file *file, const ds_row *row, ds_error *err)
{
    const char *cells[3];
    if (!ds_trial_layout_cells(&file->layout, row, cells, err))
        return false;
    if (!file->trials)
        file->by_name = are_names(cells);
    file->trials++;

    size_t concepts[3];
    bool found = file->by_name ? find_by_name(file->importer, cells, concepts, err)
                               : find_by_index(file->importer, cells, concepts, err);
    if (!found)
        return false;
    return add_trial(file->importer, concepts, err);
}

static bool report_progress(const trial_file *file, double fraction, ds_error *err)
{
    if (file->trials % REPORT_EVERY != 0)
        return true;
    return ds_progress_report(&file->progress, fraction, err, "reading trials");
}

static bool is_pandas_header(const ds_row *row)
{
    return row->count == 3 && strcmp(row->cells[0], "0") == 0 && strcmp(row->cells[1], "1") == 0 &&
           strcmp(row->cells[2], "2") == 0;
}

static bool fail_without_headings(const trial_file *file, ds_error *err)
{
    return ds_fail(err, "%s has no header with the columns %s", file->path, file->importer->request->columns);
}

/* Until the first trial. *is_above is set for a title or the header. */
static bool read_top(trial_file *file, const ds_rows *rows, const ds_row *row, bool *is_above, ds_error *err)
{
    ds_trial_layout *layout = &file->layout;
    *is_above = file->rows_above < MOST_HEADER_ROWS && ds_trial_layout_take(layout, row);

    /* The comment can be the header only if the first row is not. */
    const ds_row *comment = file->rows_above == 0 ? ds_rows_comment(rows) : NULL;
    if (comment && (!*is_above || !layout->is_known)) {
        if (!ds_trial_layout_take_comment(layout, comment, err))
            return ds_fail_in(err, "%s, line %zu", file->path, comment->line);
        *is_above = !layout->is_known;
    }

    if (*is_above)
        file->rows_above++;
    else if (!layout->is_known)
        return fail_without_headings(file, err);
    else if (!layout->header.count && is_pandas_header(row))
        ds_warn(&file->progress,
                "%s starts with 0, 1, 2, which is taken as a trial; if it is pandas' header, remove it",
                file->path);
    return true;
}

static bool read_rows(trial_file *file, ds_rows *rows, ds_error *err)
{
    for (;;) {
        ds_row row;
        if (!ds_rows_next(rows, &row, err))
            return false;
        if (!row.count)
            break;

        bool is_above = false;
        if (!file->trials && !read_top(file, rows, &row, &is_above, err))
            return false;
        if (is_above || ds_trial_layout_repeats_header(&file->layout, &row))
            continue;

        if (!take_trial(file, &row, err))
            return ds_fail_in(err, "%s, line %zu", file->path, row.line);
        if (!report_progress(file, ds_rows_fraction(rows), err))
            return false;
    }

    if (!file->layout.is_known)
        return fail_without_headings(file, err);
    if (!file->trials)
        return ds_fail(err,
                       "%s has no trials: three whole numbers a line, or three of the store's categories or "
                       "images, the odd one last",
                       file->path);
    ds_trial_layout_report(&file->layout, file->path, file->importer->progress);
    return true;
}

static bool read_table(trial_file *file, ds_source *source, ds_error *err)
{
    ds_rows *rows = ds_rows_open(source, err);
    if (!rows)
        return false;

    bool ok = read_rows(file, rows, err);
    ds_rows_close(rows);
    return ok;
}

/* Spells each trial as a row of text, so that it meets the same checks. */
static bool read_values(trial_file *file, const ds_array *array, const double *values, ds_arena *arena,
                        ds_error *err)
{
    bool lies_on_its_side = array->rows == 3 && array->columns > 3 && !file->layout.is_asked;
    size_t count = lies_on_its_side ? array->columns : array->rows;
    size_t width = lies_on_its_side ? array->rows : array->columns;
    ds_short_text *texts = ds_new(arena, ds_short_text, width, err);
    const char **cells = ds_new(arena, const char *, width, err);
    if (!texts || !cells)
        return false;

    for (size_t trial = 0; trial < count; trial++) {
        for (size_t i = 0; i < width; i++) {
            double value = values[lies_on_its_side ? i * count + trial : trial * width + i];
            snprintf(texts[i].text, sizeof texts[i].text, "%.15g", value);
            cells[i] = texts[i].text;
        }

        if (!take_trial(file, &(ds_row){.cells = cells, .count = width}, err))
            return ds_fail_in(err, "%s, trial %zu", file->path, trial + 1);
        if (!report_progress(file, (double)trial / (double)count, err))
            return false;
    }
    return true;
}

/* Takes the array, which may be a failure's NULL. */
static bool read_array(trial_file *file, ds_array *array, ds_error *err)
{
    if (!array)
        return false;
    if (!file->layout.is_known) {
        ds_array_close(array);
        return ds_fail(err, "%s is an array, which has no headings; give --columns as numbers from 1",
                       file->path);
    }

    ds_arena scratch = {0};
    const double *values = ds_array_load(array, &scratch, err);
    bool ok = values && read_values(file, array, values, &scratch, err);
    ds_arena_free(&scratch);
    ds_array_close(array);
    return ok;
}

static bool read_file(trial_file *file, ds_error *err)
{
    const ds_array_options whole = {0};
    if (ds_array_split(file->path, &file->importer->arena).variable)
        return read_array(file, ds_array_open(file->path, &whole, err), err);

    ds_source *source = ds_source_open(file->path, err);
    if (!source)
        return false;
    ds_file_type type = ds_source_type(source);
    if (!ds_file_is_table(type) && type != DS_FILE_EMPTY && type != DS_FILE_UTF16)
        return read_array(file, ds_array_of_source(source, &whole, err), err);

    bool ok = read_table(file, source, err);
    ds_source_close(source);
    return ok;
}

static bool read_files(importer *im, ds_error *err)
{
    double count = (double)im->request->path_count;
    for (size_t i = 0; i < im->request->path_count; i++) {
        trial_file file = {.importer = im, .path = im->request->paths[i]};
        file.progress = ds_progress_part(im->progress, (double)i / count, (double)(i + 1) / count);
        file.layout = ds_trial_layout_start(&im->asked, &im->concepts.finder, &im->arena);
        if (!read_file(&file, err))
            return false;
    }

    if (!im->count)
        return ds_fail(err, "every trial has a concept that the store lacks");
    return true;
}

static bool publish(ds_store *store, void *context, ds_error *err)
{
    importer *im = context;
    if (!ds_record_get(store, &ds_triplets_type, DS_KEY(0), &im->arena, &im->old, err))
        return false;

    if (im->old && im->old->made.inputs != im->record.made.inputs && !im->request->replace)
        return ds_fail(
            err,
            "the store has %s other trial%s, from %s; --replace drops them, and to keep both, name "
            "all the files along with it",
            ds_count_text(im->old->count).text, ds_plural(im->old->count), im->old->source);
    return ds_record_put(store, &ds_triplets_type, &im->record, err);
}

static bool read_and_keep(importer *im, ds_store *store, ds_error *err)
{
    im->writer = ds_blob_begin(store, err);
    if (!im->writer)
        return false;
    ds_blob trials = {0};
    bool ok = read_files(im, err);
    if (!ds_blob_end(im->writer, ok, &trials, err))
        return false;

    const ds_numbering *concepts = &im->concepts;
    uint64_t inputs = ds_hash_bytes(trials.hash, concepts->rows, concepts->count * sizeof *concepts->rows);
    im->record = (ds_triplets_record){.made = ds_provenance_now(inputs, METHOD, ""),
                                      .source = im->request->paths[0],
                                      .concept_count = concepts->count,
                                      .rows = concepts->rows,
                                      .count = im->count,
                                      .trials = trials};
    return ds_store_write(store, publish, im, err);
}

static void report(const importer *im)
{
    const char **names = im->concepts.finder.images->filenames;
    const uint32_t *rows = im->concepts.rows, *first = im->first.concept;
    ds_note(im->progress,
            "%s trial%s over %s concepts; in the first, %s and %s go together, and %s is the odd one",
            ds_count_text(im->count).text, ds_plural(im->count), ds_count_text(im->concepts.count).text,
            names[rows[first[0]]], names[rows[first[1]]], names[rows[first[2]]]);

    if (im->dropped)
        ds_note(im->progress, "left out %s trial%s with a concept that the store lacks",
                ds_count_text(im->dropped).text, ds_plural(im->dropped));
    if (im->unknown_name)
        ds_warn(im->progress, "names such as '%s' fit no category or image", im->unknown_name);
    if (im->least_index == 1 && !im->request->base)
        ds_warn(im->progress,
                "no index is 0; if the trials count from 1, import them again with --base 1 --replace");

    if (im->old && im->request->dry_run)
        ds_note(im->progress, "the store has %s trials from %s, and takes others only with --replace",
                ds_count_text(im->old->count).text, im->old->source);
    else if (im->old && im->old->made.inputs != im->record.made.inputs)
        ds_note(im->progress, "these replace the %s trials of %s", ds_count_text(im->old->count).text,
                im->old->source);
}

static bool run(importer *im, ds_store *store, const ds_images_record *images, ds_error *err)
{
    const ds_triplet_import *request = im->request;
    if (!ds_asked_columns_parse(request->columns, &im->arena, &im->asked, err))
        return false;
    if (!ds_numbering_start(images, &im->arena, &im->concepts, err))
        return false;
    if (request->concepts &&
        !ds_numbering_follow_list(&im->concepts, request->concepts, im->progress, &im->arena, err))
        return false;

    if (!request->dry_run)
        return read_and_keep(im, store, err);
    if (!read_files(im, err))
        return false;
    return ds_record_get(store, &ds_triplets_type, DS_KEY(0), &im->arena, &im->old, err);
}

bool ds_import_triplets(ds_store *store, const ds_images_record *images, const ds_triplet_import *import,
                        const ds_progress *progress, ds_error *err)
{
    importer im = {.request = import, .progress = progress, .least_index = DS_NONE};
    bool ok = run(&im, store, images, err);
    if (ok)
        report(&im);
    ds_arena_free(&im.arena);
    return ok;
}

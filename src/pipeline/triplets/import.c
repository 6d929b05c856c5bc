#include "dimscope/pipeline/import_triplets.h"

#include <math.h>
#include <string.h>

#include "concepts.h"
#include "dimscope/base/hash.h"
#include "dimscope/base/text.h"
#include "dimscope/format/sheet.h"
#include "dimscope/store/triplets.h"

enum { MOST_HEADER_ROWS = 30, REPORT_EVERY = 1 << 16, METHOD = 1 };

typedef struct {
    const ds_triplet_import *import;
    ds_concepts concepts;
    ds_blob_writer *writer; /* NULL in a dry run */
    size_t count, dropped;
    size_t least;     /* of all indices */
    ds_triplet first; /* for the user to check */
} importer;

/* What the header, if there is one, says about a file's columns. */
typedef struct {
    size_t skipped; /* 1 for the row numbers that pandas and R put first */
    size_t odd;     /* among the three */
} layout;

static bool read_index(const importer *im, const char *cell, size_t *index, ds_error *err)
{
    uint64_t whole = 0;
    double number = 0;
    if (ds_parse_count(cell, &whole))
        number = (double)whole;
    else if (!ds_cell_number(cell, &number) || number != floor(number))
        return ds_fail(err, "'%.40s' is not an index; a trial is three whole numbers, the odd one last",
                       cell);
    size_t base = im->import->base, count = im->concepts.index_count;
    if (number < (double)base || number >= (double)(base + count))
        return ds_fail(err, "the index %.40s is out of range, since %s %s run from %zu to %zu; %s", cell,
                       im->import->concepts ? "the names in" : "the indices of", im->concepts.origin, base,
                       base + count - 1,
                       !base && number == (double)count ? "if the file counts from 1, add --base 1"
                       : base && number == 0            ? "if the file counts from 0, leave out --base"
                                                        : "--concepts LIST says what each index stands for");
    *index = (size_t)number - base;
    return true;
}

static size_t filled_cells(const ds_row *row)
{
    size_t count = row->count;
    while (count && !*row->cells[count - 1])
        count--;
    return count;
}

static bool take_trial(importer *im, const ds_row *row, layout columns, ds_error *err)
{
    size_t cells = filled_cells(row), index[3];
    if (cells != columns.skipped + 3)
        return ds_fail(err, "%zu cell%s, but a trial is just three whole numbers, the odd one last", cells,
                       ds_plural(cells));
    ds_triplet trial;
    bool known = true;
    for (size_t i = 0; i < 3; i++) {
        size_t column = i == 2 ? columns.odd : i + (i >= columns.odd);
        if (!read_index(im, row->cells[columns.skipped + column], &index[i], err))
            return false;
        im->least = DS_MIN(im->least, index[i]);
        known &= im->concepts.of_index[index[i]] != DS_NONE;
        trial.concept[i] = (uint32_t)im->concepts.of_index[index[i]];
    }
    if (index[0] == index[1] || index[0] == index[2] || index[1] == index[2])
        return ds_fail(err, "an index occurs twice, but a trial shows three different things");
    im->dropped += !known;
    if (known && !im->count++)
        im->first = trial;
    return !known || !im->writer || ds_blob_append(im->writer, &trial, sizeof trial, err);
}

/* A title has words, and a damaged trial has more numbers than words. */
static bool is_header(const ds_row *row, layout *columns)
{
    size_t cells = filled_cells(row), numbers = 0;
    for (size_t i = 0; i < cells; i++)
        numbers += ds_cell_number(row->cells[i], &(double){0});
    bool indexed = cells == 4 && !*row->cells[0];
    if (2 * numbers > cells && !indexed)
        return false;
    *columns = (layout){indexed, 2};
    for (size_t i = 0; cells == columns->skipped + 3 && i < 3; i++)
        if (strcasestr(row->cells[columns->skipped + i], "odd") == row->cells[columns->skipped + i])
            columns->odd = i;
    return true;
}

static bool read_rows(importer *im, ds_rows *rows, const char *path, const ds_progress *progress,
                      ds_error *err)
{
    layout columns = {0, 2};
    size_t trials = 0, headers = 0;
    for (ds_row row; ds_rows_next(rows, &row, err);) {
        if (!row.count)
            return trials ||
                   ds_fail(err, "%s has no trials: three whole numbers a line, the odd one last", path);
        if (!trials && headers++ < MOST_HEADER_ROWS && is_header(&row, &columns))
            continue;
        if (!take_trial(im, &row, columns, err))
            return ds_fail_in(err, "%s, line %zu", path, row.line);
        if (++trials % REPORT_EVERY == 0 &&
            !ds_progress_report(progress, ds_rows_fraction(rows), err, "reading trials"))
            return false;
    }
    return false;
}

static bool read_files(importer *im, const ds_progress *progress, ds_error *err)
{
    bool ok = true;
    double count = (double)im->import->path_count;
    for (size_t i = 0; ok && i < im->import->path_count; i++) {
        ds_progress part = ds_progress_part(progress, (double)i / count, (double)(i + 1) / count);
        ds_source *source = ds_source_open(im->import->paths[i], err);
        ds_rows *rows = source ? ds_rows_open(source, err) : NULL;
        ok = rows && read_rows(im, rows, im->import->paths[i], &part, err);
        ds_rows_close(rows);
        ds_source_close(source);
    }
    return ok && (im->count || ds_fail(err, "every trial has a concept that the store lacks"));
}

static bool publish(ds_store *store, const importer *im, const ds_blob *trials, const ds_progress *progress,
                    ds_arena *arena, ds_error *err)
{
    const ds_concepts *concepts = &im->concepts;
    uint64_t inputs = ds_hash_bytes(trials->hash, concepts->rows, concepts->count * sizeof *concepts->rows);
    ds_triplets_record *old = NULL, record = {.made = ds_provenance_now(inputs, METHOD, ""),
                                              .source = im->import->paths[0],
                                              .concept_count = concepts->count,
                                              .rows = concepts->rows,
                                              .count = im->count,
                                              .trials = *trials};
    if (!ds_record_get(store, &ds_triplets_type, record.key, arena, &old, err) ||
        !ds_record_put(store, &ds_triplets_type, &record, err))
        return false;
    if (old && old->made.inputs != inputs)
        ds_note(progress, "these replace the %s trials of %s", ds_count_label(old->count).text, old->source);
    return true;
}

static void report(const importer *im, const ds_images_record *images, const ds_progress *progress)
{
    const uint32_t *rows = im->concepts.rows, *first = im->first.concept;
    ds_note(progress,
            "%s trial%s over %s concepts; in the first, %s and %s go together, and %s is the odd one",
            ds_count_label(im->count).text, ds_plural(im->count), ds_count_label(im->concepts.count).text,
            images->filenames[rows[first[0]]], images->filenames[rows[first[1]]],
            images->filenames[rows[first[2]]]);
    if (im->dropped)
        ds_note(progress, "left out %s trial%s with a concept that the store lacks",
                ds_count_label(im->dropped).text, ds_plural(im->dropped));
    if (im->least == 1 && !im->import->base)
        ds_warn(progress, "no index is 0; if the trials count from 1, import them again with --base 1");
}

bool ds_import_triplets(ds_store *store, const ds_images_record *images, const ds_triplet_import *import,
                        const ds_progress *progress, ds_error *err)
{
    ds_arena arena = {0};
    importer im = {.import = import, .least = DS_NONE};
    ds_blob trials = {0};
    bool ok = ds_concepts_find(images, import->concepts, progress, &arena, &im.concepts, err) &&
              (import->dry_run || (im.writer = ds_blob_begin(store, err))) && read_files(&im, progress, err);
    if (!import->dry_run)
        ok = ds_blob_end(im.writer, ok, &trials, err) && publish(store, &im, &trials, progress, &arena, err);
    if (ok)
        report(&im, images, progress);
    ds_arena_free(&arena);
    return ok;
}

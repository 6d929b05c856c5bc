#include "import/triplets/import.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "base/text.h"
#include "format/sheet.h"
#include "import/triplets/concepts.h"
#include "store/triplets.h"

enum { MOST_HEADER_ROWS = 30, REPORT_EVERY = 1 << 16, METHOD = 1 };
enum { ODD = 2, CHOICE, PARTS };

#define SHOWN(n) "image" #n "|item" #n "|stimulus" #n "|stim" #n "|object" #n "|concept" #n

typedef struct {
    const ds_triplet_import *import;
    ds_triplet_concepts concepts;
    const char *asked[PARTS]; /* the names or numbers of --columns; NULL after the last */
    ds_blob_writer *writer;   /* NULL in a dry run */
    size_t count, dropped;
    size_t least;     /* of all indices */
    ds_triplet first; /* for the user to check */
} importer;

/* Where a file's rows have the parts of a trial. */
typedef struct {
    size_t parts[PARTS]; /* the pair and the odd one; or, with a CHOICE, the three that were shown */
    size_t least_cells, most_cells;
    bool is_named; /* the header has been found, so no later row is one */
} layout;

static const layout BARE = {{0, 1, 2, DS_NONE}, 3, 3, false};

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

/* Moves the chosen one of the three to the end. */
static bool apply_choice(const ds_row *row, size_t parts[PARTS], ds_error *err)
{
    const char *cell = row->cells[parts[CHOICE]];
    double place = 0;
    if (!ds_cell_number(cell, &place) || (place != 1 && place != 2 && place != 3))
        return ds_fail(err, "the choice '%.40s' is not 1, 2 or 3, the place of the odd one among the three",
                       cell);
    size_t chosen = parts[(size_t)place - 1];
    parts[(size_t)place - 1] = parts[ODD];
    parts[ODD] = chosen;
    return true;
}

static bool take_trial(importer *im, const ds_row *row, layout columns, ds_error *err)
{
    size_t cells = filled_cells(row), index[3];
    if (cells < columns.least_cells || cells > columns.most_cells)
        return ds_fail(
            err, "%zu cell%s, but %s", cells, ds_plural(cells),
            columns.is_named || *im->asked ? "the header or --columns has another number"
            : cells < columns.least_cells
                ? "a trial is three whole numbers, the odd one last"
                : "a trial is three whole numbers; say which with --columns A,B,ODD, by name or number");
    if (columns.parts[CHOICE] != DS_NONE && !apply_choice(row, columns.parts, err))
        return false;
    ds_triplet trial;
    bool known = true;
    for (size_t i = 0; i < 3; i++) {
        if (!read_index(im, row->cells[columns.parts[i]], &index[i], err))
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

static size_t find_heading(const ds_row *row, const char *names)
{
    return ds_sheet_find(&(ds_sheet){.column_count = row->count, .header = (const char **)row->cells}, names);
}

/* Whether the row has a heading for each of `names`. With no row, they must all be numbers from 1. */
static bool place_parts(const ds_row *row, const char *const names[PARTS], layout *columns)
{
    layout found = {.parts[CHOICE] = DS_NONE, .most_cells = row ? row->count : SIZE_MAX, .is_named = row};
    for (size_t i = 0; i < PARTS && names[i]; i++) {
        uint64_t number = 0;
        found.parts[i] = row                                           ? find_heading(row, names[i])
                         : ds_parse_count(names[i], &number) && number ? number - 1
                                                                       : DS_NONE;
        if (found.parts[i] == DS_NONE)
            return false;
        found.least_cells = DS_MAX(found.least_cells, found.parts[i] + 1);
    }
    *columns = found;
    return true;
}

/* Among further columns, only names that leave no doubt about the odd one are taken unasked. */
static bool is_known_header(const ds_row *row, layout *columns)
{
    static const char *const chosen[PARTS] = {SHOWN(1), SHOWN(2), SHOWN(3), "choice"},
                             *const sorted[PARTS] = {SHOWN(1), SHOWN(2), "odd|odd_one|odd_one_out"};
    return place_parts(row, find_heading(row, SHOWN(3)) == DS_NONE ? sorted : chosen, columns);
}

/* A title has words, and a damaged trial has more numbers than words. */
static bool is_plain_header(const ds_row *row, layout *columns)
{
    size_t cells = filled_cells(row), numbers = 0;
    for (size_t i = 0; i < cells; i++)
        numbers += ds_cell_number(row->cells[i], &(double){0});
    size_t first = cells == 4 && !*row->cells[0]; /* pandas and R put row numbers first */
    if (2 * numbers > cells && !first)
        return false;
    size_t odd = ODD;
    for (size_t i = 0; cells == first + 3 && i < 3; i++)
        if (strcasestr(row->cells[first + i], "odd") == row->cells[first + i] ||
            ds_sheet_match(row->cells[first + i], "choice|chosen") != DS_NONE)
            odd = i;
    *columns = (layout){
        {first + (odd == 0), first + 1 + (odd < 2), first + odd, DS_NONE}, first + 3, first + 3, false};
    return true;
}

static bool has_number_in(const ds_row *row, const layout *columns)
{
    for (size_t i = 0; i < PARTS; i++)
        if (columns->parts[i] < row->count && ds_cell_number(row->cells[columns->parts[i]], &(double){0}))
            return true;
    return false;
}

/* Whether the row is a title or the header, which then sets `columns`. */
static bool is_above_trials(const importer *im, const ds_row *row, layout *columns)
{
    if (columns->is_named)
        return false;
    if (!*im->asked)
        return is_known_header(row, columns) || is_plain_header(row, columns);
    if (place_parts(NULL, im->asked, columns))
        return !has_number_in(row, columns);
    place_parts(row, im->asked, columns);
    return true;
}

static bool split_columns(importer *im, ds_arena *arena, ds_error *err)
{
    if (!im->import->columns)
        return true;
    char *rest = ds_arena_text(arena, im->import->columns, err);
    if (!rest)
        return false;
    for (size_t i = 0; rest && i < PARTS; i++)
        im->asked[i] = strsep(&rest, ",");
    return (im->asked[ODD] && !rest) ||
           ds_fail_usage(err, "--columns takes A,B,ODD or A,B,C,CHOICE, not '%s'", im->import->columns);
}

static uint64_t hash_row(const ds_row *row)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < row->count; i++)
        hash = ds_hash_text(hash, row->cells[i]);
    return hash;
}

static bool is_pandas_header(const ds_row *row)
{
    return row->count == 3 && !strcmp(row->cells[0], "0") && !strcmp(row->cells[1], "1") &&
           !strcmp(row->cells[2], "2");
}

static bool read_rows(importer *im, ds_rows *rows, const char *path, const ds_progress *progress,
                      ds_error *err)
{
    layout columns = BARE;
    size_t trials = 0, headers = 0;
    uint64_t header = 0;
    for (ds_row row; ds_rows_next(rows, &row, err);) {
        if (*im->asked && !columns.is_named && !place_parts(NULL, im->asked, &columns) &&
            (!row.count || headers == MOST_HEADER_ROWS))
            return ds_fail(err, "%s has no header with the columns %s", path, im->import->columns);
        if (!row.count)
            return trials ||
                   ds_fail(err, "%s has no trials: three whole numbers a line, the odd one last", path);
        if (!trials && headers++ < MOST_HEADER_ROWS && is_above_trials(im, &row, &columns)) {
            header = hash_row(&row);
            continue;
        }
        /* Files that were joined with `cat` repeat it. */
        if (header && !has_number_in(&row, &columns) && hash_row(&row) == header)
            continue;
        if (!trials && !header && is_pandas_header(&row))
            ds_warn(progress,
                    "%s starts with 0, 1, 2, which is taken as a trial; if it is pandas' header, remove it",
                    path);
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
    const ds_triplet_concepts *concepts = &im->concepts;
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
        ds_note(progress, "these replace the %s trials of %s", ds_count_text(old->count).text, old->source);
    return true;
}

static void report(const importer *im, const ds_images_record *images, const ds_progress *progress)
{
    const uint32_t *rows = im->concepts.rows, *first = im->first.concept;
    ds_note(progress,
            "%s trial%s over %s concepts; in the first, %s and %s go together, and %s is the odd one",
            ds_count_text(im->count).text, ds_plural(im->count), ds_count_text(im->concepts.count).text,
            images->filenames[rows[first[0]]], images->filenames[rows[first[1]]],
            images->filenames[rows[first[2]]]);
    if (im->dropped)
        ds_note(progress, "left out %s trial%s with a concept that the store lacks",
                ds_count_text(im->dropped).text, ds_plural(im->dropped));
    if (im->least == 1 && !im->import->base)
        ds_warn(progress, "no index is 0; if the trials count from 1, import them again with --base 1");
}

bool ds_import_triplets(ds_store *store, const ds_images_record *images, const ds_triplet_import *import,
                        const ds_progress *progress, ds_error *err)
{
    ds_arena arena = {0};
    importer im = {.import = import, .least = DS_NONE};
    ds_blob trials = {0};
    bool ok = split_columns(&im, &arena, err) &&
              ds_concepts_find(images, import->concepts, progress, &arena, &im.concepts, err) &&
              (import->dry_run || (im.writer = ds_blob_begin(store, err))) && read_files(&im, progress, err);
    if (!import->dry_run)
        ok = ds_blob_end(im.writer, ok, &trials, err) && ok &&
             publish(store, &im, &trials, progress, &arena, err);
    if (ok)
        report(&im, images, progress);
    ds_arena_free(&arena);
    return ok;
}

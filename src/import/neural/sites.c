/* The columns of a recording: which are wanted, whose they are, and how reliable they are said to be. */
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "import/neural/neural.h"

#define SITE_COLUMN "column|site|channel"
#define REGION_COLUMN "region|area|roi"
#define MOST_RELIABLE 1.001 /* above 1 by rounding at most */

enum { RECORDING_LIMIT = 1000 };

typedef struct {
    ds_neural *neural;
    size_t *owner;       /* per column of the array: its recording, or DS_NONE */
    double *reliability; /* likewise; NaN if not given */
    size_t chosen;
} site_list;

static bool choose(site_list *list, size_t column, const char *subject, const char *region, ds_error *err)
{
    ds_neural *neural = list->neural;
    size_t at = 0;
    while (at < neural->count && (strcasecmp(neural->recordings[at].subject, subject) != 0 ||
                                  strcasecmp(neural->recordings[at].region, region) != 0))
        at++;
    if (at == RECORDING_LIMIT)
        return ds_fail(err, "past the limit of %s subjects' regions", ds_count_text(RECORDING_LIMIT).text);
    if (at == neural->count)
        neural->recordings[neural->count++] = (ds_recording_record){.subject = subject, .region = region};
    neural->recordings[at].site_count++;
    list->owner[column] = at;
    list->chosen++;
    return true;
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static bool choose_range(site_list *list, const char *range, ds_error *err)
{
    const ds_neural_import *import = list->neural->import;
    const ds_array *array = list->neural->array;
    uint64_t first = 0, end = array->columns;
    const char *after = strchr(range, ':') + 1;
    const char *before = ds_arena_copy(&list->neural->arena, range, (size_t)(after - 1 - range), err);
    if (!before)
        return false;
    if ((*before && !ds_parse_count(before, &first)) || (*after && !ds_parse_count(after, &end)))
        return ds_fail_usage(err, "--sites %s is neither a file nor a range such as 512:832", range);
    if (first >= end || end > array->columns)
        return ds_fail(
            err,
            "--sites %s is empty, or not within the %s columns of %s; A:B counts from 0 and leaves out B",
            range, ds_count_text(array->columns).text, array->name);
    bool ok = true;
    for (size_t column = first; ok && column < end; column++)
        ok = choose(list, column, or_empty(import->subject), or_empty(import->region), err);
    return ok;
}

/* Numbers that are 1 to n for n columns can only be counted from 1. */
static size_t first_number(const ds_neural *neural, const ds_sheet *sheet, const size_t *numbers)
{
    size_t least = DS_NONE, most = 0;
    for (size_t row = 0; row < sheet->row_count; row++) {
        least = DS_MIN(least, numbers[row]);
        most = DS_MAX(most, numbers[row]);
    }
    size_t base = least > 0 && most == neural->array->columns;
    if (least > 0)
        ds_note(neural->progress, "%s: its sites, %zu to %zu, are taken for columns counted from %zu",
                sheet->name, least, most, base);
    return base;
}

static size_t *columns_by_name(ds_neural *neural, const ds_sheet *sheet, size_t named, ds_error *err)
{
    const ds_array *array = neural->array;
    size_t *columns = ds_new(&neural->arena, size_t, sheet->row_count, err);
    bool *seen = ds_new(&neural->arena, bool, array->columns, err);
    for (size_t row = 0; columns && seen && row < sheet->row_count; row++) {
        const char *name = ds_sheet_typed(sheet, row, named);
        /* Subjects may use the same names, which then pair up in order. */
        size_t at = 0;
        while (at < array->columns && (seen[at] || strcasecmp(array->column_names->items[at], name) != 0))
            at++;
        if (at == array->columns) {
            ds_error_set(err, DS_FAILURE,
                         "%s has no column left for the site '%s'; number the sites under `column`",
                         array->name, name);
            ds_sheet_fail_in(sheet, row, err);
            return NULL;
        }
        seen[columns[row] = at] = true;
    }
    return seen ? columns : NULL;
}

/* The array's column for each row of the table: as the table numbers or names them, or else in order. */
static size_t *table_columns(ds_neural *neural, const ds_sheet *sheet, ds_error *err)
{
    const ds_array *array = neural->array;
    size_t numbered = ds_sheet_find(sheet, SITE_COLUMN),
           *columns = ds_new(&neural->arena, size_t, sheet->row_count, err);
    bool *seen = ds_new(&neural->arena, bool, array->columns, err), ok = columns && seen;
    if (numbered != DS_NONE && !ds_parse_number(ds_sheet_text(sheet, 0, numbered), &(double){0})) {
        if (array->column_names && array->column_names->count == array->columns)
            return columns_by_name(neural, sheet, numbered, err);
        ds_note(neural->progress, "%s names its sites, but %s does not, so they are taken in order",
                sheet->name, array->name);
        numbered = DS_NONE;
    }
    if (ok && numbered == DS_NONE && sheet->row_count != array->columns)
        ok = ds_fail(err,
                     "%s lists %zu sites, but %s has %zu columns; list them all in order, or number them "
                     "from 0 under `column`",
                     sheet->name, sheet->row_count, array->name, array->columns);
    for (size_t row = 0; ok && row < sheet->row_count; row++) {
        columns[row] = row;
        ok = numbered == DS_NONE ||
             (ds_sheet_count(sheet, row, numbered, &columns[row], err) &&
              (columns[row] != DS_NONE ||
               ds_fail(err, "%s, line %zu: the site has no number", sheet->name, sheet->lines[row])));
    }
    size_t base = ok ? first_number(neural, sheet, columns) : 0;
    for (size_t row = 0; ok && row < sheet->row_count; row++) {
        size_t column = columns[row] -= base;
        if (column < array->columns && !seen[column])
            seen[column] = true;
        else
            ok = ds_fail(err,
                         "%s, line %zu: site %zu is %s, and %s has %zu columns; give each site's column, "
                         "from 0, under `column`",
                         sheet->name, sheet->lines[row], column + base,
                         column < array->columns ? "there twice" : "too high", array->name, array->columns);
    }
    return ok ? columns : NULL;
}

/* The row's subject or region; NULL if the user has asked for another. */
static const char *group_of(const ds_sheet *sheet, size_t row, size_t column, const char *asked)
{
    const char *own = column == DS_NONE ? or_empty(asked) : ds_sheet_typed(sheet, row, column);
    return !asked || !strcasecmp(own, asked) ? own : NULL;
}

static bool choose_by_table(site_list *list, const char *path, ds_error *err)
{
    ds_neural *neural = list->neural;
    const ds_sheet *sheet =
        ds_sheet_read(path, REGION_COLUMN "|" DS_SUBJECT_COLUMN "|" SITE_COLUMN, &neural->arena, err);
    if (!sheet || !(sheet->row_count || ds_fail(err, "%s lists no sites", path)))
        return false;
    size_t subjects = ds_sheet_find(sheet, DS_SUBJECT_COLUMN), regions = ds_sheet_find(sheet, REGION_COLUMN);
    size_t given = ds_sheet_find(sheet, "reliability|reliab"), any = 0;
    if (subjects == DS_NONE && given == DS_NONE &&
        !ds_sheet_require(sheet, REGION_COLUMN "|" SITE_COLUMN, &any, err))
        return false;
    const size_t *columns = table_columns(neural, sheet, err);
    if (!columns)
        return false;
    neural->reliability_given = given != DS_NONE;
    for (size_t row = 0; row < sheet->row_count; row++) {
        const char *subject = group_of(sheet, row, subjects, neural->import->subject);
        const char *region = group_of(sheet, row, regions, neural->import->region);
        double *reliability = &list->reliability[columns[row]];
        if (!ds_sheet_number(sheet, row, given, reliability, err))
            return false;
        if ((*reliability > MOST_RELIABLE &&
             !ds_fail(err, "the reliability %g is above 1; give fractions, not percentages", *reliability)) ||
            (subject && region && !choose(list, columns[row], subject, region, err)))
            return ds_sheet_fail_in(sheet, row, err);
    }
    return list->chosen ||
           ds_fail(err, "%s has no site of that --subject and --region; its first is of '%s' and '%s'", path,
                   ds_sheet_typed(sheet, 0, subjects), ds_sheet_typed(sheet, 0, regions));
}

/* Either axis may be that of the sites: all of the file's, or only the chosen ones. */
static bool average_splits(site_list *list, ds_array *given, ds_arena *scratch, ds_error *err)
{
    size_t all = list->neural->array->columns;
    size_t sites = given->rows == all || given->columns == all ? all : list->chosen;
    bool down = given->rows == sites;
    if (sites > 1 && down == (given->columns == sites))
        return ds_fail(err,
                       "%s is %zu×%zu, but reliabilities need just one axis as long as the %zu columns of %s",
                       given->name, given->rows, given->columns, all, list->neural->array->name);
    const double *values = ds_array_load(given, scratch, err);
    size_t splits = down ? given->columns : given->rows;
    for (size_t column = 0, site = 0; values && column < all; column++) {
        if (sites != all && list->owner[column] == DS_NONE)
            continue;
        double sum = 0, count = 0;
        for (size_t split = 0; split < splits; split++) {
            double value = values[down ? site * splits + split : split * sites + site];
            if (value > MOST_RELIABLE)
                return ds_fail(
                    err,
                    "%s has the reliability %g at site %zu; give fractions up to 1, and no other columns",
                    given->name, value, site);
            sum += isfinite(value) ? value : 0;
            count += isfinite(value) != 0;
        }
        list->reliability[column] = count ? sum / count : NAN;
        site++;
    }
    return values;
}

static bool read_reliability(site_list *list, const char *path, ds_error *err)
{
    ds_arena scratch = {0};
    ds_array *given = ds_array_open(path, &(ds_array_options){0}, err);
    bool ok = given && average_splits(list, given, &scratch, err);
    ds_array_close(given);
    ds_arena_free(&scratch);
    list->neural->reliability_given = true;
    return ok;
}

static bool hand_out(const site_list *list, ds_error *err)
{
    ds_neural *neural = list->neural;
    size_t unknown = 0;
    for (size_t i = 0; i < neural->count; i++) {
        ds_recording_record *recording = &neural->recordings[i];
        if (!(recording->sites = ds_new(&neural->arena, uint32_t, recording->site_count, err)) ||
            !(recording->reliability = ds_new(&neural->arena, double, recording->site_count, err)))
            return false;
        recording->site_count = 0;
    }
    for (size_t column = 0; column < neural->array->columns; column++) {
        if (list->owner[column] == DS_NONE)
            continue;
        ds_recording_record *recording = &neural->recordings[list->owner[column]];
        unknown += isnan(list->reliability[column]) != 0;
        recording->reliability[recording->site_count] =
            neural->reliability_given ? fmin(fmax(list->reliability[column], 0), 1) : NAN;
        recording->sites[recording->site_count++] = (uint32_t)column;
    }
    if (neural->reliability_given && unknown)
        ds_warn(neural->progress, "the reliability is missing for %s of the sites, and taken to be 0",
                ds_count_text(unknown).text);
    return true;
}

bool ds_neural_choose_sites(ds_neural *neural, ds_error *err)
{
    size_t columns = neural->array->columns;
    const char *sites = neural->import->sites ? neural->import->sites : ":";
    site_list list = {neural, ds_new(&neural->arena, size_t, columns, err),
                      ds_new(&neural->arena, double, columns, err), 0};
    neural->recordings = ds_new(&neural->arena, ds_recording_record, RECORDING_LIMIT, err);
    if (!list.owner || !list.reliability || !neural->recordings)
        return false;
    for (size_t column = 0; column < columns; column++) {
        list.owner[column] = DS_NONE;
        list.reliability[column] = NAN;
    }
    bool range = !neural->import->sites || (strchr(sites, ':') && access(sites, F_OK));
    return (range ? choose_range(&list, sites, err) : choose_by_table(&list, sites, err)) &&
           (!neural->import->reliability || read_reliability(&list, neural->import->reliability, err)) &&
           hand_out(&list, err);
}

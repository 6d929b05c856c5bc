/* Which columns of a table hold the values. Texts are left, and so are whole numbers that a heading sets
 * apart. A column that is merely unlike the others could be either, so the user has to say. */
#include <ctype.h>
#include <string.h>

#include "base/small.h"
#include "base/text.h"
#include "format/array/text.h"

enum {
    LEAST_INDEXED_ROWS = 5,
    LEAST_SERIES = 2,
    NAMED_COLUMNS = 6, /* in a message */
    WIDEST_OTHER_TABLE = 16,
};

#define NAME_HEADINGS                                                                                        \
    "index|row|id|image|image_id|name|file|filename|path|filepath|stimulus|trial|run|session|label|target|"  \
    "class|class_id|category|category_id"

/* Of the columns that may still hold values. */
typedef struct {
    size_t count, with_fractions, in_series;
    size_t first_fraction, last_fraction;
} census;

bool ds_text_column_is_text(const ds_text_column *column)
{
    return column->texts && column->texts >= column->numbers;
}

static bool heads_names(const char *heading)
{
    if (!heading)
        return false;
    return !*heading || ds_text_starts(heading, "Unnamed: ") ||
           ds_sheet_match(heading, NAME_HEADINGS) != DS_NONE;
}

const char *ds_text_column_title(const ds_text_table *table, size_t column)
{
    const char *heading = table->columns[column].heading;
    if (heading && *heading)
        return ds_format(&table->container->arena, "'%.60s'", heading);
    return ds_format(&table->container->arena, "column %zu", column + 1);
}

/* The length of "f" in "f12", or DS_NONE if the heading does not end in a number. */
static size_t stem_length(const char *heading)
{
    if (!heading)
        return DS_NONE;

    size_t length = strlen(heading);
    while (length && isdigit((unsigned char)heading[length - 1]))
        length--;
    return heading[length] ? length : DS_NONE;
}

static bool share_stem(const char *a, const char *b)
{
    size_t length = stem_length(a);
    return length != DS_NONE && length == stem_length(b) && !strncmp(a, b, length);
}

/* As f0, f1, f2 are. */
static bool is_in_series(const ds_text_table *table, size_t i)
{
    const ds_text_column *columns = table->columns;
    if (i > 0 && share_stem(columns[i].heading, columns[i - 1].heading))
        return true;
    return i + 1 < table->width && share_stem(columns[i].heading, columns[i + 1].heading);
}

static census take_census(const ds_text_table *table)
{
    census found = {.first_fraction = DS_NONE};
    for (size_t i = 0; i < table->width; i++) {
        if (!table->columns[i].holds_values)
            continue;

        found.count++;
        found.in_series += is_in_series(table, i);
        if (table->columns[i].has_fractions) {
            found.with_fractions++;
            found.first_fraction = DS_MIN(found.first_fraction, i);
            found.last_fraction = i;
        }
    }
    return found;
}

static bool is_mostly_series(census found)
{
    return found.in_series >= LEAST_SERIES && 4 * found.in_series >= 3 * found.count;
}

/* Walks in from one end for as long as the columns are text, or are headed as names are. */
static void leave_margin(ds_text_table *table, bool from_right, bool even_fractions)
{
    for (size_t step = 0; step < table->width; step++) {
        ds_text_column *column = &table->columns[from_right ? table->width - 1 - step : step];
        if (!column->holds_values)
            continue;
        if (!heads_names(column->heading) || (column->has_fractions && !even_fractions))
            return;
        column->holds_values = false;
    }
}

/* An index that no heading gives away would outweigh the features in every distance. */
static void leave_index(ds_text_table *table)
{
    census found = take_census(table);
    bool is_square = table->container->options->purpose == DS_FOR_SQUARES && found.count <= table->rows;
    /* Two columns of whole numbers are alike, so one that counts is no more likely an index than a value. */
    size_t least_columns = found.with_fractions ? 2 : 3;
    if (found.count < least_columns || table->rows < LEAST_INDEXED_ROWS || is_square)
        return;

    ds_text_column *column = table->columns;
    while (!column->holds_values)
        column++;
    if (DS_MAX(column->counting[0], column->counting[1]) == table->rows)
        column->holds_values = false;
}

static void leave_whole_numbers_outside_series(ds_text_table *table)
{
    if (!is_mostly_series(take_census(table)))
        return;

    for (size_t i = 0; i < table->width; i++)
        if (!table->columns[i].has_fractions && !is_in_series(table, i))
            table->columns[i].holds_values = false;
}

static bool is_doubtful(const ds_text_table *table, census found, size_t i)
{
    const ds_text_column *column = &table->columns[i];
    if (!column->holds_values)
        return false;
    if (column->has_fractions && is_mostly_series(found))
        return !is_in_series(table, i);
    if (column->has_fractions)
        return (i == found.first_fraction || i == found.last_fraction) && heads_names(column->heading);

    /* A unit that never responds is all 0, and stays. */
    bool are_mostly_fractions = found.with_fractions > 1 && 2 * found.with_fractions >= found.count;
    if (!column->varies || !are_mostly_fractions)
        return false;
    bool is_at_an_end = i < found.first_fraction || i > found.last_fraction;
    return is_at_an_end || (column->heading && !is_in_series(table, i));
}

/* A folder's import passes over tables about other things, but must not pass over this one. */
static bool fail_as_model(const ds_text_table *table, ds_error *err)
{
    size_t expected = table->container->options->rows;
    if (table->width > WIDEST_OTHER_TABLE || (expected && table->rows >= expected))
        err->kind = DS_DAMAGED;
    return false;
}

static bool check_doubts(const ds_text_table *table, ds_error *err)
{
    census found = take_census(table);
    ds_buffer titles = {0};
    size_t doubts = 0;
    size_t first_sure = DS_NONE;
    size_t last_sure = 0;
    for (size_t i = 0; i < table->width; i++) {
        if (is_doubtful(table, found, i)) {
            if (doubts < NAMED_COLUMNS)
                ds_buffer_format(&titles, "%s%s", doubts ? ", " : "", ds_text_column_title(table, i));
            doubts++;
        } else if (table->columns[i].holds_values) {
            first_sure = DS_MIN(first_sure, i);
            last_sure = i;
        }
    }
    if (!doubts)
        return true;

    ds_error_set(err, DS_FAILURE,
                 "%s: %s %s unlike the other columns, and may hold ids or labels; say which columns hold the "
                 "values, as in --values %zu:%zu, or give --values all",
                 table->container->name, ds_buffer_string(&titles), doubts == 1 ? "is" : "are",
                 DS_MIN(first_sure, last_sure) + 1, last_sure + 1);
    ds_buffer_free(&titles);
    return fail_as_model(table, err);
}

/* A column of vectors holds the values if it has more of them than the other columns do. */
static bool choose_vectors(ds_text_table *table, bool *chosen, ds_error *err)
{
    size_t plain = take_census(table).count;
    size_t vectors = DS_NONE;
    for (size_t i = 0; i < table->width; i++) {
        if (table->columns[i].vector_length <= plain)
            continue;
        if (vectors != DS_NONE) {
            ds_error_set(err, DS_FAILURE, "%s has vectors in both %s and %s; choose one, as in --values %zu",
                         table->container->name, ds_text_column_title(table, vectors),
                         ds_text_column_title(table, i), i + 1);
            return fail_as_model(table, err);
        }
        vectors = i;
    }

    *chosen = vectors != DS_NONE;
    for (size_t i = 0; *chosen && i < table->width; i++)
        table->columns[i].holds_values = i == vectors;
    return true;
}

/* By its number from 1, or by its heading. */
static size_t find_column(const ds_text_table *table, const char *name)
{
    uint64_t number = 0;
    if (ds_parse_count(name, &number))
        return number >= 1 && number <= table->width ? number - 1 : DS_NONE;

    for (size_t i = 0; i < table->width; i++)
        if (table->columns[i].heading && !strcmp(table->columns[i].heading, name))
            return i;
    return DS_NONE;
}

static bool choose_range(ds_text_table *table, const char *range, ds_error *err)
{
    size_t first = find_column(table, range);
    size_t last = first;
    char *start = ds_copy_text(&table->container->arena, range);
    const char *end = ds_text_cut(start, ":");
    if (first == DS_NONE && end) {
        first = find_column(table, start);
        last = find_column(table, end);
    }
    if (first == DS_NONE || last == DS_NONE || first > last)
        return ds_fail(
            err, "%s has no columns %s; --values takes FIRST:LAST, as headings or as numbers from 1 to %zu",
            table->container->name, range, table->width);

    for (size_t i = 0; i < table->width; i++)
        table->columns[i].holds_values = i >= first && i <= last;
    return true;
}

static bool judge_by_content(ds_text_table *table, bool takes_all, ds_error *err)
{
    for (size_t i = 0; i < table->width; i++)
        table->columns[i].holds_values = !ds_text_column_is_text(&table->columns[i]);
    leave_margin(table, false, takes_all);
    leave_margin(table, true, takes_all);

    bool has_vectors = false;
    if (!choose_vectors(table, &has_vectors, err))
        return false;
    if (has_vectors)
        return true;
    leave_index(table);

    /* Columns that are images are all alike, whatever their headings. */
    const ds_array_options *options = table->container->options;
    if (takes_all || options->transpose || options->purpose == DS_FOR_SQUARES)
        return true;
    leave_whole_numbers_outside_series(table);
    return check_doubts(table, err);
}

bool ds_text_judge_columns(ds_text_table *table, ds_error *err)
{
    const char *values = table->container->options->values;
    bool takes_all = values && !strcmp(values, "all");
    if (values && !takes_all)
        return choose_range(table, values, err);

    if (!judge_by_content(table, takes_all, err))
        return false;
    if (!take_census(table).count)
        return ds_fail(err, "%s has names, but no columns of numbers", table->container->name);
    return true;
}

const char *ds_text_column_use(const ds_text_table *table)
{
    ds_buffer left = {0};
    size_t left_count = 0;
    size_t first = DS_NONE;
    size_t last = 0;
    for (size_t i = 0; i < table->width; i++) {
        if (table->columns[i].holds_values) {
            first = DS_MIN(first, i);
            last = i;
            continue;
        }
        if (left_count < NAMED_COLUMNS)
            ds_buffer_format(&left, "%s%s", left_count ? ", " : "", ds_text_column_title(table, i));
        left_count++;
    }
    if (!left_count)
        return NULL;
    if (left_count > NAMED_COLUMNS)
        ds_buffer_format(&left, " and %zu more", left_count - NAMED_COLUMNS);

    ds_arena *arena = &table->container->arena;
    const char *span = ds_text_column_title(table, first);
    if (last > first)
        span = ds_format(arena, "%s to %s", span, ds_text_column_title(table, last));
    const char *use = ds_format(arena, "the values are %s; left %s", span, ds_buffer_string(&left));
    ds_buffer_free(&left);
    return use;
}

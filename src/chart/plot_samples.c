/* From a chart's columns to samples, categories and series. */
#include "chart/plot_build.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/order.h"
#include "table/write.h"

/* Squares and spans of anything up to this are finite. */
static const double LARGEST = 1e100;

/* The distinct values of a column among some rows. */
typedef struct {
    size_t count;
    const char **names;
    size_t *sizes;
    double *of_row; /* NaN for a missing cell */
} grouping;

typedef struct {
    const char *text;
    double number;
    size_t row, first_row;
} entry;

/* What one axis reads. */
typedef struct {
    ds_column_choice choice;
    const double *category_of_row; /* NULL for numbers */
} source;

static bool is_given(const char *text)
{
    return text && *text;
}

/* A column's name as a reader would write it. */
static const char *written_name(ds_plot_build *build, const char *name, ds_error *err)
{
    static const char *const symbols[][2] = {{"alpha", "α"},      {"cka", "CKA"}, {"cos2", "cos²"},
                                             {"delta_r2", "ΔR²"}, {"eta2", "η²"}, {"rho", "ρ"},
                                             {"sigma", "σ"}};
    for (size_t i = 0; i < DS_COUNT(symbols); i++) {
        if (!strcmp(name, symbols[i][0]))
            return symbols[i][1];
    }
    char *spaced = ds_arena_text(build->arena, name, err);
    for (char *at = spaced; at && (at = strchr(at, '_'));)
        *at = ' ';
    return spaced;
}

static int by_value(const void *first, const void *second)
{
    const entry *a = first, *b = second;
    int order = a->number != b->number ? (a->number < b->number ? -1 : 1) : strcmp(a->text, b->text);
    return order ? order : DS_COMPARE(a->row, b->row);
}

static int by_first_row(const void *first, const void *second)
{
    const entry *a = first, *b = second;
    return DS_COMPARE(a->first_row, b->first_row);
}

static bool group_rows(ds_plot_build *build, const ds_selection *rows, size_t column, grouping *groups,
                       ds_error *err)
{
    const ds_table *table = build->plot->table;
    bool is_text = table->columns[column].type == DS_COLUMN_TEXT;
    entry *entries = ds_new(&build->scratch, entry, rows->count, err);
    *groups = (grouping){.of_row = ds_new(&build->scratch, double, table->row_count, err),
                         .sizes = ds_new(&build->scratch, size_t, rows->count, err),
                         .names = ds_new(build->arena, const char *, rows->count + 1, err)};
    if (!entries || !groups->of_row || !groups->sizes || !groups->names)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < rows->count; i++) {
        size_t row = rows->rows[i];
        groups->of_row[row] = NAN;
        if (!ds_table_is_missing(table, row, column))
            entries[count++] = (entry){ds_table_text(table, row, column),
                                       is_text ? 0 : ds_table_number(table, row, column), row, row};
    }
    qsort(entries, count, sizeof *entries, by_value);
    for (size_t i = 1; i < count; i++) {
        if (entries[i].number == entries[i - 1].number && !strcmp(entries[i].text, entries[i - 1].text))
            entries[i].first_row = entries[i - 1].first_row;
    }
    if (is_text)
        qsort(entries, count, sizeof *entries, by_first_row);
    for (size_t i = 0; i < count; i++) {
        if (!i || entries[i].first_row != entries[i - 1].first_row) {
            const char *name =
                is_text ? entries[i].text : ds_arena_format(build->arena, err, "%.7g", entries[i].number);
            if (!name)
                return false;
            groups->names[groups->count++] = name;
        }
        groups->of_row[entries[i].row] = (double)(groups->count - 1);
        groups->sizes[groups->count - 1]++;
    }
    return true;
}

static bool require_numbers(const ds_table *table, size_t column, ds_error *err)
{
    return table->columns[column].type != DS_COLUMN_TEXT ||
           ds_fail_usage(err, "the column %s holds text, and this chart needs numbers there",
                         table->columns[column].name);
}

static bool find_optional(const ds_table *table, const char *name, bool numbers, size_t *column,
                          ds_error *err)
{
    *column = DS_NONE;
    return !is_given(name) ||
           (ds_table_require(table, name, column, err) && (!numbers || require_numbers(table, *column, err)));
}

typedef enum { NUMBERS, CATEGORIES, EITHER } axis_content;

static bool read_axis(ds_plot_build *build, const ds_selection *rows, const ds_chart_axis *wanted,
                      axis_content content, bool several, source *from, ds_axis *axis, ds_error *err)
{
    const ds_table *table = build->plot->table;
    const char *letter = axis == &build->plot->x ? "x" : "y";
    if (!is_given(wanted->columns))
        return ds_fail_usage(err, "this chart needs a column for %s", letter);
    if (!ds_choose_columns(&from->choice, table, wanted->columns, &build->scratch, err))
        return false;
    size_t count = from->choice.count;
    if (count != 1 && !(several && count))
        return ds_fail_usage(err, "this chart takes one column for %s, not %s", letter, wanted->columns);
    const ds_column *first = &table->columns[from->choice.columns[0]];
    axis->name = count == 1 ? first->name : "value";
    axis->label = is_given(wanted->label) ? wanted->label : written_name(build, axis->name, err);
    if (!axis->label)
        return false;

    if (content == CATEGORIES || (content == EITHER && count == 1 && first->type == DS_COLUMN_TEXT)) {
        grouping groups;
        if (!group_rows(build, rows, from->choice.columns[0], &groups, err))
            return false;
        from->category_of_row = groups.of_row;
        axis->categories = groups.names;
        axis->category_count = groups.count;
        return !wanted->log || ds_fail_usage(err, "%s gives categories, which have no log axis", first->name);
    }
    axis->log = wanted->log;
    axis->whole = true;
    for (size_t i = 0; i < count; i++) {
        if (!require_numbers(table, from->choice.columns[i], err))
            return false;
        axis->whole &= table->columns[from->choice.columns[i]].type == DS_COLUMN_INTEGER;
    }
    return true;
}

static bool read_axes(ds_plot_build *build, const ds_selection *rows, source *x, source *y, ds_error *err)
{
    const ds_chart *chart = build->chart;
    ds_plot *plot = build->plot;
    bool is_histogram = chart->kind == DS_CHART_HISTOGRAM, is_map = chart->kind == DS_CHART_HEAT_MAP;
    bool is_grouped = chart->kind == DS_CHART_BARS || chart->kind == DS_CHART_BOXES;
    if (!read_axis(build, rows, &chart->x, is_map || is_grouped ? CATEGORIES : EITHER, is_histogram, x,
                   &plot->x, err))
        return false;
    if (is_histogram) {
        plot->y = (ds_axis){.name = "count", .log = chart->y.log, .whole = build->weight == DS_NONE};
        plot->y.label = is_given(chart->y.label) ? chart->y.label : plot->y.name;
        return true;
    }
    axis_content content = is_map ? CATEGORIES : chart->kind == DS_CHART_SCATTER ? EITHER : NUMBERS;
    return read_axis(build, rows, &chart->y, content, !is_map, y, &plot->y, err);
}

/* Keeps the largest groups in their order. The rows of the others then have no group. */
static bool keep_largest(ds_plot_build *build, const ds_selection *rows, grouping *groups, ds_error *err)
{
    double *renumbered = ds_new(&build->scratch, double, groups->count, err);
    if (!renumbered)
        return false;
    for (int kept = 0; kept < DS_DISTINCT_SERIES; kept++) {
        size_t largest = 0;
        for (size_t i = 1; i < groups->count; i++)
            largest = groups->sizes[i] > groups->sizes[largest] ? i : largest;
        groups->sizes[largest] = 0;
    }
    size_t count = 0;
    for (size_t i = 0; i < groups->count; i++) {
        renumbered[i] = groups->sizes[i] ? NAN : (double)count;
        if (!groups->sizes[i])
            groups->names[count++] = groups->names[i];
    }
    groups->count = count;
    for (size_t i = 0; i < rows->count; i++) {
        double *group = &groups->of_row[rows->rows[i]];
        *group = isnan(*group) ? NAN : renumbered[(size_t)*group];
    }
    return true;
}

/* The groups of the colour column, the last of which takes the rows that have none. */
static bool group_colors(ds_plot_build *build, const ds_selection *rows, size_t column, grouping *groups,
                         bool *has_rest, ds_error *err)
{
    if (!group_rows(build, rows, column, groups, err))
        return false;
    ds_chart_kind kind = build->chart->kind;
    bool pools =
        groups->count > DS_DISTINCT_SERIES && (kind == DS_CHART_SCATTER || kind == DS_CHART_HISTOGRAM);
    if (pools && !keep_largest(build, rows, groups, err))
        return false;
    for (size_t i = 0; i < rows->count; i++) {
        if (isnan(groups->of_row[rows->rows[i]])) {
            groups->of_row[rows->rows[i]] = (double)groups->count;
            *has_rest = true;
        }
    }
    if (*has_rest)
        groups->names[groups->count++] = pools ? "(other)" : "(missing)";
    return true;
}

/* A series for each group and each of the columns of values. */
static bool name_series(ds_plot_build *build, const grouping *groups, const ds_column_choice *values,
                        ds_error *err)
{
    ds_plot *plot = build->plot;
    plot->series_count = DS_MAX(groups->count, 1) * values->count;
    plot->series = ds_new(build->arena, const char *, plot->series_count, err);
    if (!plot->series)
        return false;
    for (size_t i = 0; i < plot->series_count; i++) {
        const char *column =
            written_name(build, plot->table->columns[values->columns[i % values->count]].name, err);
        if (!column)
            return false;
        const char *group = groups->count ? groups->names[i / values->count] : NULL;
        plot->series[i] = !group               ? column
                          : values->count == 1 ? group
                                               : ds_arena_format(build->arena, err, "%s: %s", group, column);
        if (!plot->series[i])
            return false;
    }
    return true;
}

static double read_value(const ds_table *table, const source *from, size_t row, size_t nth)
{
    if (!from->choice.count)
        return 0;
    if (from->category_of_row)
        return from->category_of_row[row];
    return ds_table_number(table, row, from->choice.columns[nth % from->choice.count]);
}

static bool has_place(const ds_axis *axis, double value)
{
    return fabs(value) <= LARGEST && (!axis->log || value >= 1 / LARGEST);
}

static void add_sample(ds_plot_build *build, ds_sample sample)
{
    const ds_plot *plot = build->plot;
    if (isnan(sample.x) || isnan(sample.y) || (plot->kind == DS_CHART_HEAT_MAP && isnan(sample.shade)))
        return;
    if (has_place(&plot->x, sample.x) &&
        (plot->kind == DS_CHART_HISTOGRAM || has_place(&plot->y, sample.y)) &&
        !(fabs(sample.shade) > LARGEST))
        build->samples[build->sample_count++] = sample;
    else
        build->unplaced++;
}

bool ds_plot_take_samples(ds_plot_build *build, ds_error *err)
{
    const ds_chart *chart = build->chart;
    ds_plot *plot = build->plot;
    const ds_table *table = plot->table;
    bool is_map = chart->kind == DS_CHART_HEAT_MAP, has_rest = false;
    ds_selection rows;
    source x = {0}, y = {0};
    size_t color;
    if (!ds_select(&rows, table, chart->where, NULL, &build->scratch, err) ||
        !find_optional(table, chart->color, is_map, &color, err) ||
        !find_optional(table, chart->low, true, &build->low, err) ||
        !find_optional(table, chart->high, true, &build->high, err) ||
        !find_optional(table, chart->weight, true, &build->weight, err) ||
        !find_optional(table, chart->chosen, true, &build->chosen, err) ||
        !find_optional(table, chart->names, false, &build->names, err) ||
        !read_axes(build, &rows, &x, &y, err))
        return false;

    const ds_column_choice *values = y.choice.count ? &y.choice : &x.choice;
    plot->scaled = is_map || (chart->kind == DS_CHART_SCATTER && color != DS_NONE &&
                              table->columns[color].type != DS_COLUMN_TEXT);
    plot->scale.name = color == DS_NONE ? "count" : table->columns[color].name;
    plot->scale.label = written_name(build, plot->scale.name, err);
    plot->scale.whole = color == DS_NONE;
    grouping groups = {0};
    if (color != DS_NONE && !plot->scaled && !group_colors(build, &rows, color, &groups, &has_rest, err))
        return false;
    plot->rest = has_rest && values->count == 1 ? groups.count - 1 : DS_NONE;
    build->samples = ds_new(&build->scratch, ds_sample, rows.count * values->count, err);
    if (!plot->scale.label || !build->samples || !name_series(build, &groups, values, err))
        return false;

    for (size_t i = 0; i < rows.count; i++) {
        size_t row = rows.rows[i], group = groups.count ? (size_t)groups.of_row[row] : 0;
        double shade = !plot->scaled ? NAN : color == DS_NONE ? 1 : ds_table_number(table, row, color);
        for (size_t nth = 0; nth < values->count; nth++)
            add_sample(build, (ds_sample){read_value(table, &x, row, nth), read_value(table, &y, row, nth),
                                          shade, group * values->count + nth, row});
    }
    return true;
}

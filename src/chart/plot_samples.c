/* From a chart's columns to axes, series and samples. */
#include "chart/plot_build.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/order.h"
#include "base/small.h"
#include "table/write.h"

typedef enum { NUMBERS, CATEGORIES, EITHER } axis_content;

/* What each kind of chart takes on an axis. */
typedef struct {
    axis_content content;
    bool several; /* columns, each a series */
} axis_rule;

static const struct {
    axis_rule x, y;
} RULES[DS_CHART_KINDS] = {
    [DS_CHART_HISTOGRAM] = {.x = {EITHER, true}},
    [DS_CHART_SCATTER] = {.x = {EITHER, false}, .y = {EITHER, true}},
    [DS_CHART_LINES] = {.x = {EITHER, false}, .y = {NUMBERS, true}},
    [DS_CHART_BARS] = {.x = {CATEGORIES, false}, .y = {NUMBERS, true}},
    [DS_CHART_BOXES] = {.x = {CATEGORIES, false}, .y = {NUMBERS, true}},
    [DS_CHART_HEAT_MAP] = {.x = {CATEGORIES, false}, .y = {CATEGORIES, false}},
};

/* What one axis reads. */
typedef struct {
    const char *letter;
    ds_column_choice choice;
    const double *category_of_row; /* NULL for numbers */
} source;

static bool is_given(const char *text)
{
    return text && *text;
}

static bool holds_text(const ds_table *table, size_t column)
{
    return table->columns[column].type == DS_COLUMN_TEXT;
}

/* A column's name as a reader would write it. */
static const char *written_name(ds_plot_build *build, const char *name)
{
    static const struct {
        const char *name, *symbol;
    } symbols[] = {{"alpha", "α"}, {"cka", "CKA"}, {"cos2", "cos²"}, {"delta_r2", "ΔR²"},
                   {"eta2", "η²"}, {"rho", "ρ"},   {"sigma", "σ"}};

    for (size_t i = 0; i < DS_COUNT(symbols); i++)
        if (strcmp(name, symbols[i].name) == 0)
            return symbols[i].symbol;

    char *spaced = ds_copy_text(build->arena, name);
    for (char *at = spaced; *at; at++)
        if (*at == '_')
            *at = ' ';
    return spaced;
}

static bool require_numbers(const ds_table *table, size_t column, ds_error *err)
{
    if (holds_text(table, column))
        return ds_fail_usage(err, "the column %s holds text, and this chart needs numbers there",
                             table->columns[column].name);
    return true;
}

static bool find_optional_columns(ds_plot_build *build, ds_error *err)
{
    const ds_chart *chart = build->chart;
    const ds_table *table = build->plot->table;
    const struct {
        const char *name;
        size_t *column;
        bool needs_numbers;
    } wanted[] = {
        {chart->color, &build->color, chart->kind == DS_CHART_HEAT_MAP},
        {chart->low, &build->low, true},
        {chart->high, &build->high, true},
        {chart->weight, &build->weight, true},
        {chart->chosen, &build->chosen, true},
        {chart->names, &build->names, false},
    };

    for (size_t i = 0; i < DS_COUNT(wanted); i++) {
        *wanted[i].column = DS_NONE;
        if (!is_given(wanted[i].name))
            continue;

        if (!ds_table_require(table, wanted[i].name, wanted[i].column, err))
            return false;
        if (wanted[i].needs_numbers && !require_numbers(table, *wanted[i].column, err))
            return false;
    }
    return true;
}

static bool read_categories(ds_plot_build *build, source *from, ds_axis *axis, ds_error *err)
{
    ds_plot_groups groups;
    if (!ds_plot_group_rows(build, from->choice.columns[0], &groups, err))
        return false;

    from->category_of_row = groups.of_row;
    axis->categories = groups.names;
    axis->category_count = groups.count;
    return true;
}

static bool read_numbers(const ds_table *table, const source *from, ds_axis *axis, ds_error *err)
{
    axis->whole = true;
    for (size_t i = 0; i < from->choice.count; i++) {
        size_t column = from->choice.columns[i];
        if (!require_numbers(table, column, err))
            return false;
        if (table->columns[column].type != DS_COLUMN_INTEGER)
            axis->whole = false;
    }
    return true;
}

static bool read_axis(ds_plot_build *build, const ds_chart_axis *wanted, axis_rule rule, source *from,
                      ds_axis *axis, ds_error *err)
{
    const ds_table *table = build->plot->table;
    if (!is_given(wanted->columns))
        return ds_fail_usage(err, "this chart needs a column for %s", from->letter);
    if (!ds_choose_columns(&from->choice, table, wanted->columns, &build->scratch, err))
        return false;

    size_t count = from->choice.count;
    if (count == 0 || (count > 1 && !rule.several))
        return ds_fail_usage(err, "this chart takes one column for %s, not %s", from->letter,
                             wanted->columns);

    size_t first = from->choice.columns[0];
    axis->name = count == 1 ? table->columns[first].name : "value";
    axis->label = is_given(wanted->label) ? wanted->label : written_name(build, axis->name);
    axis->log = wanted->log;

    bool is_one_text = count == 1 && holds_text(table, first);
    if (rule.content == NUMBERS || (rule.content == EITHER && !is_one_text))
        return read_numbers(table, from, axis, err);
    if (wanted->log)
        return ds_fail_usage(err, "%s gives categories, which have no log axis", table->columns[first].name);
    return read_categories(build, from, axis, err);
}

static bool read_axes(ds_plot_build *build, source *x, source *y, ds_error *err)
{
    const ds_chart *chart = build->chart;
    ds_plot *plot = build->plot;
    if ((size_t)chart->kind >= DS_CHART_KINDS)
        return ds_fail(err, "this kind of chart needs a newer dimscope");

    if (!read_axis(build, &chart->x, RULES[chart->kind].x, x, &plot->x, err))
        return false;
    if (chart->kind != DS_CHART_HISTOGRAM)
        return read_axis(build, &chart->y, RULES[chart->kind].y, y, &plot->y, err);

    plot->y = (ds_axis){.name = "count", .log = chart->y.log, .whole = build->weight == DS_NONE};
    plot->y.label = is_given(chart->y.label) ? chart->y.label : plot->y.name;
    return true;
}

/* Without a colour column, a heat map counts its rows. */
static void choose_scale(ds_plot_build *build)
{
    ds_plot *plot = build->plot;
    bool has_color = build->color != DS_NONE;
    bool color_is_number = has_color && !holds_text(plot->table, build->color);

    plot->scaled = plot->kind == DS_CHART_HEAT_MAP || (plot->kind == DS_CHART_SCATTER && color_is_number);
    plot->scale.name = has_color ? plot->table->columns[build->color].name : "count";
    plot->scale.label = written_name(build, plot->scale.name);
    plot->scale.whole = !has_color;
}

/* There may be a series for every row, so these names are not few. */
static const char *series_name(ds_plot_build *build, const ds_plot_groups *groups,
                               const ds_column_choice *values, size_t series, ds_error *err)
{
    if (groups->count > 0 && values->count == 1)
        return groups->names[series];

    size_t column = values->columns[series % values->count];
    const char *name = written_name(build, build->plot->table->columns[column].name);
    if (groups->count == 0)
        return name;
    return ds_arena_format(build->arena, err, "%s: %s", groups->names[series / values->count], name);
}

/* A series for each group and each of the columns of values. */
static bool name_series(ds_plot_build *build, const ds_plot_groups *groups, const ds_column_choice *values,
                        ds_error *err)
{
    ds_plot *plot = build->plot;
    plot->rest = groups->has_rest && values->count == 1 ? groups->count - 1 : DS_NONE;
    plot->series_count = DS_MAX(groups->count, 1) * values->count;
    plot->series = ds_new(build->arena, const char *, plot->series_count, err);
    if (!plot->series)
        return false;

    for (size_t i = 0; i < plot->series_count; i++) {
        plot->series[i] = series_name(build, groups, values, i, err);
        if (!plot->series[i])
            return false;
    }
    return true;
}

static double read_value(const ds_table *table, const source *from, size_t row, size_t nth)
{
    if (from->choice.count == 0)
        return 0;
    if (from->category_of_row)
        return from->category_of_row[row];
    return ds_table_number(table, row, from->choice.columns[nth % from->choice.count]);
}

static double read_shade(const ds_plot_build *build, size_t row)
{
    if (!build->plot->scaled)
        return NAN;
    if (build->color == DS_NONE)
        return 1;
    return ds_table_number(build->plot->table, row, build->color);
}

static bool has_place(const ds_plot *plot, const ds_sample *sample)
{
    if (!ds_plot_fits_axis(&plot->x, sample->x) || fabs(sample->shade) > DS_PLOT_LARGEST)
        return false;
    return plot->kind == DS_CHART_HISTOGRAM || ds_plot_fits_axis(&plot->y, sample->y);
}

static void add_sample(ds_plot_build *build, ds_sample sample)
{
    if (isnan(sample.x) || isnan(sample.y))
        return;
    if (build->plot->kind == DS_CHART_HEAT_MAP && isnan(sample.shade))
        return;

    if (has_place(build->plot, &sample))
        build->samples[build->sample_count++] = sample;
    else
        build->unplaced++;
}

static bool has_sample(const ds_table *table, const source *x, const source *y, size_t row)
{
    for (size_t nth = 0; nth < DS_MAX(x->choice.count, y->choice.count); nth++)
        if (!isnan(read_value(table, x, row, nth)) && !isnan(read_value(table, y, row, nth)))
            return true;
    return false;
}

/* Otherwise the legend would list a group of which nothing is drawn. */
static void drop_empty_rows(ds_plot_build *build, const source *x, const source *y)
{
    size_t kept = 0;
    for (size_t i = 0; i < build->rows.count; i++)
        if (has_sample(build->plot->table, x, y, build->rows.rows[i]))
            build->rows.rows[kept++] = build->rows.rows[i];
    build->rows.count = kept;
}

/* It counts the numbers of one column, of which there may be one for every image. */
static bool is_plain_histogram(const ds_plot_build *build, const source *x)
{
    if (build->plot->kind != DS_CHART_HISTOGRAM || x->choice.count != 1 || x->category_of_row)
        return false;
    return build->color == DS_NONE && build->weight == DS_NONE;
}

bool ds_plot_take_samples(ds_plot_build *build, ds_error *err)
{
    const ds_table *table = build->plot->table;
    if (!ds_select(&build->rows, table, build->chart->where, NULL, build->arena, err))
        return false;
    if (!find_optional_columns(build, err))
        return false;

    source x = {.letter = "x"};
    source y = {.letter = "y"};
    if (!read_axes(build, &x, &y, err))
        return false;
    choose_scale(build);

    build->counted = is_plain_histogram(build, &x) ? x.choice.columns[0] : DS_NONE;
    if (build->counted != DS_NONE)
        return name_series(build, &(ds_plot_groups){0}, &x.choice, err);
    drop_empty_rows(build, &x, &y);

    const ds_column_choice *values = y.choice.count ? &y.choice : &x.choice;
    ds_plot_groups groups = {0};
    bool color_gives_series = build->color != DS_NONE && !build->plot->scaled;
    if (color_gives_series && !ds_plot_group_colors(build, &groups, err))
        return false;
    if (!name_series(build, &groups, values, err))
        return false;

    build->samples = ds_new(&build->scratch, ds_sample, build->rows.count * values->count, err);
    if (!build->samples)
        return false;

    for (size_t i = 0; i < build->rows.count; i++) {
        size_t row = build->rows.rows[i];
        size_t group = groups.count ? (size_t)groups.of_row[row] : 0;

        for (size_t nth = 0; nth < values->count; nth++) {
            ds_sample sample = {
                .x = read_value(table, &x, row, nth),
                .y = read_value(table, &y, row, nth),
                .shade = read_shade(build, row),
                .series = group * values->count + nth,
                .row = row,
            };
            add_sample(build, sample);
        }
    }
    return true;
}

static int by_place(const void *first, const void *second)
{
    const ds_sample *a = first;
    const ds_sample *b = second;

    if (a->series != b->series)
        return DS_COMPARE(a->series, b->series);
    if (a->x != b->x)
        return DS_COMPARE(a->x, b->x);
    if (a->y != b->y)
        return DS_COMPARE(a->y, b->y);
    return DS_COMPARE(a->row, b->row);
}

void ds_plot_sort_samples(ds_plot_build *build)
{
    qsort(build->samples, build->sample_count, sizeof *build->samples, by_place);
}

/* Reading a plot back: the rows behind its marks, and its marks as words and as a table. */
#include "chart/plot_build.h"

#include <math.h>

/* Shares of a span, and of a category's room, by which rounding may carry an edge past its neighbour's. */
static const double OVERLAP_SLACK = 1e-4, ZOOM_SLACK = 1e-3;

enum { MOST_FACTS = 16, WHOLE_DIGITS = 12, OTHER_DIGITS = 4 };

bool ds_plot_has_points(const ds_plot *plot)
{
    return plot->kind == DS_CHART_SCATTER || plot->kind == DS_CHART_LINES;
}

bool ds_plot_has_bars(const ds_plot *plot)
{
    return plot->kind == DS_CHART_HISTOGRAM || plot->kind == DS_CHART_BARS;
}

/* The axes that show the chart's x and y. */
static const ds_axis *axis_of_x(const ds_plot *plot)
{
    return plot->sideways ? &plot->y : &plot->x;
}

static const ds_axis *axis_of_y(const ds_plot *plot)
{
    return plot->sideways ? &plot->x : &plot->y;
}

/* The marks, and after them the dots. */
static const ds_mark *mark_or_dot(const ds_plot *plot, size_t index)
{
    if (index < plot->mark_count)
        return &plot->marks[index];
    return &plot->dots[index - plot->mark_count];
}

/* Spans that only meet at an edge do not overlap, but a point on an edge is inside. An end may be NaN. */
static bool overlaps(double from, double to, double range_from, double range_to)
{
    if (from == to || range_from == range_to)
        return !(to < range_from || from > range_to);

    double slack = OVERLAP_SLACK * fmin(to - from, range_to - range_from);
    return !(to <= range_from + slack || from >= range_to - slack);
}

bool ds_mark_touches(const ds_mark *mark, ds_extent extent)
{
    return overlaps(mark->extent.x0, mark->extent.x1, extent.x0, extent.x1) &&
           overlaps(mark->extent.y0, mark->extent.y1, extent.y0, extent.y1);
}

bool ds_plot_shows(const ds_plot *plot, const ds_mark *mark)
{
    if (plot->kind != DS_CHART_LINES)
        return true;
    return ds_mark_touches(mark, (ds_extent){plot->x.from, plot->x.to, plot->y.from, plot->y.to});
}

bool ds_plot_rows_in(const ds_plot *plot, ds_extent region, ds_selection *rows, ds_arena *arena,
                     ds_error *err)
{
    *rows = (ds_selection){ds_new(arena, size_t, plot->table->row_count, err), 0};
    if (!rows->rows)
        return false;

    /* The list first serves as a flag for each row. */
    size_t *is_touched = rows->rows;
    for (size_t i = 0; i < plot->mark_count + plot->dot_count; i++) {
        const ds_mark *mark = mark_or_dot(plot, i);
        if (!ds_mark_touches(mark, region))
            continue;
        for (size_t j = 0; j < mark->rows.count; j++)
            is_touched[mark->rows.rows[j]] = true;
    }

    for (size_t row = 0; row < plot->table->row_count; row++)
        if (is_touched[row])
            rows->rows[rows->count++] = row;
    return true;
}

static void zoom_axis(ds_chart_axis *wanted, const ds_axis *axis, double from, double to)
{
    /* Out to whole categories, and at least one. */
    if (axis->categories) {
        from = floor(from + 0.5 + ZOOM_SLACK) - 0.5;
        to = fmax(ceil(to - 0.5 - ZOOM_SLACK) + 0.5, from + 1);
    }

    wanted->from = from;
    wanted->to = to;
}

void ds_chart_zoom(ds_chart *chart, const ds_plot *plot, ds_extent region)
{
    if (plot->sideways)
        region = ds_extent_turned(region);
    zoom_axis(&chart->x, axis_of_x(plot), region.x0, region.x1);

    /* The lengths of bars follow from what is in range. */
    if (!ds_plot_has_bars(plot))
        zoom_axis(&chart->y, axis_of_y(plot), region.y0, region.y1);
}

typedef struct {
    const char *name;
    const char *text; /* NULL for a number */
    double number;
} fact;

/* A mark as named values, in the order to tell them. */
typedef struct {
    size_t count;
    fact items[MOST_FACTS];
} facts;

static void add_number(facts *list, const char *name, double number)
{
    list->items[list->count++] = (fact){.name = name, .number = number};
}

static void add_text(facts *list, const char *name, const char *text)
{
    list->items[list->count++] = (fact){.name = name, .text = text, .number = NAN};
}

static void add_place(facts *list, const ds_axis *axis, double place)
{
    if (axis->categories)
        add_text(list, axis->name, axis->categories[lround(place)]);
    else
        add_number(list, axis->name, place);
}

/* An axis of one column points to that column's name. */
static bool is_on_an_axis(const ds_plot *plot, const ds_column *column)
{
    if (plot->scaled && column->name == plot->scale.name)
        return true;
    return column->name == plot->x.name || column->name == plot->y.name;
}

/* What names the row of a point, unless an axis says it. */
static void add_identity(facts *list, const ds_plot *plot, size_t row)
{
    static const char *const names[] = {"model", "dim", "row"};
    const ds_table *table = plot->table;

    for (size_t i = 0; i < DS_COUNT(names); i++) {
        size_t at = ds_table_find(table, names[i]);
        if (at == DS_NONE || is_on_an_axis(plot, &table->columns[at]))
            continue;

        if (table->columns[at].type == DS_COLUMN_TEXT)
            add_text(list, table->columns[at].name, ds_table_text(table, row, at));
        else
            add_number(list, table->columns[at].name, ds_table_number(table, row, at));
    }
}

static void add_x(facts *list, const ds_plot *plot, const ds_mark *mark)
{
    bool is_bin = plot->kind == DS_CHART_HISTOGRAM && !axis_of_x(plot)->categories;
    if (is_bin) {
        add_number(list, "from", mark->extent.x0);
        add_number(list, "to", mark->extent.x1);
    } else {
        add_place(list, axis_of_x(plot), mark->x);
    }
}

static void add_y(facts *list, const ds_plot *plot, const ds_mark *mark, bool is_box)
{
    if (is_box) {
        add_number(list, "median", mark->value);
        add_number(list, "q1", mark->extent.y0);
        add_number(list, "q3", mark->extent.y1);
    } else if (ds_plot_has_bars(plot)) {
        add_place(list, axis_of_y(plot), mark->value);
    } else {
        add_place(list, axis_of_y(plot), mark->y);
    }
}

static void add_interval(facts *list, const ds_plot *plot, const ds_mark *mark)
{
    if (isnan(mark->low) && isnan(mark->high))
        return;

    /* A stacked bar's interval is told of the bar's own length. */
    double base = plot->kind == DS_CHART_BARS ? mark->y - mark->value : 0;
    add_number(list, "low", mark->low - base);
    add_number(list, "high", mark->high - base);
}

static facts facts_of(const ds_plot *plot, const ds_mark *drawn, bool is_dot)
{
    ds_mark mark = plot->sideways ? ds_mark_turned(*drawn) : *drawn;
    bool is_box = plot->kind == DS_CHART_BOXES && !is_dot;
    bool is_mean = plot->kind == DS_CHART_BARS && mark.rows.count > 1;
    facts list = {0};

    if (is_dot || ds_plot_has_points(plot))
        add_identity(&list, plot, mark.rows.rows[0]);
    if (*mark.name)
        add_text(&list, "name", mark.name);
    if (plot->series_count > 1)
        add_text(&list, "series", plot->series[mark.series]);

    add_x(&list, plot, &mark);
    add_y(&list, plot, &mark, is_box);
    if (plot->scaled)
        add_number(&list, plot->scale.name, mark.value);

    add_interval(&list, plot, &mark);
    if (is_box || is_mean)
        add_number(&list, "n", (double)mark.rows.count);
    return list;
}

static bool is_missing(const fact *item)
{
    if (item->text)
        return !*item->text;
    return isnan(item->number);
}

static void describe_fact(ds_buffer *out, const fact *item)
{
    if (item->text) {
        ds_text_printable(out, item->text);
        return;
    }

    int digits = item->number == floor(item->number) ? WHOLE_DIGITS : OTHER_DIGITS;
    ds_text_printable(out, item->name);
    ds_buffer_format(out, " %.*g", digits, item->number);
}

void ds_mark_describe(ds_buffer *out, const ds_plot *plot, const ds_mark *mark)
{
    facts list = facts_of(plot, mark, false);
    const char *separator = "";

    for (size_t i = 0; i < list.count; i++) {
        if (is_missing(&list.items[i]))
            continue;

        ds_buffer_text(out, separator);
        describe_fact(out, &list.items[i]);
        separator = ", ";
    }
}

/* A fact's column is added when it first occurs. */
static void put_fact(ds_table *table, size_t row, const fact *item)
{
    size_t column = ds_table_find(table, item->name);
    if (column == DS_NONE) {
        ds_column added = {item->name, "", item->text ? DS_COLUMN_TEXT : DS_COLUMN_NUMBER, 0};
        column = ds_table_add_column(table, &added);
    }

    if (item->text)
        ds_table_set_text(table, row, column, item->text);
    else
        ds_table_set_number(table, row, column, item->number);
}

ds_table *ds_plot_points(const ds_plot *plot, ds_arena *arena, ds_error *err)
{
    ds_table *table = ds_table_new(arena, NULL, 0, err);
    if (!table)
        return NULL;

    for (size_t i = 0; i < plot->mark_count + plot->dot_count; i++) {
        bool is_dot = i >= plot->mark_count;
        facts list = facts_of(plot, mark_or_dot(plot, i), is_dot);

        size_t row = ds_table_add_row(table);
        for (size_t j = 0; j < list.count; j++)
            put_fact(table, row, &list.items[j]);
    }
    return ds_table_check(table, err) ? table : NULL;
}

bool ds_plot_outlines(const ds_plot *plot, size_t series)
{
    bool has_bins = plot->kind == DS_CHART_HISTOGRAM && !plot->sideways && !plot->x.categories;
    return has_bins && plot->series_count == 2 && series == 1;
}

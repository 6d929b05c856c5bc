/* Reading a plot back: the rows behind its marks, and its marks as words and as a table. */
#include "chart/plot_build.h"

#include <math.h>

bool ds_plot_has_points(const ds_plot *plot)
{
    return plot->kind == DS_CHART_SCATTER || plot->kind == DS_CHART_LINES;
}

bool ds_plot_has_bars(const ds_plot *plot)
{
    return plot->kind == DS_CHART_HISTOGRAM || plot->kind == DS_CHART_BARS;
}

/* Spans that only meet at an edge do not overlap, but a point on an edge is inside. An end may be NaN. */
static bool overlaps(double from, double to, double range_from, double range_to)
{
    if (from == to || range_from == range_to)
        return !(to < range_from || from > range_to);
    double slack = 1e-4 * fmin(to - from, range_to - range_from);
    return !(to <= range_from + slack || from >= range_to - slack);
}

bool ds_mark_touches(const ds_mark *mark, ds_extent extent)
{
    return overlaps(mark->extent.x0, mark->extent.x1, extent.x0, extent.x1) &&
           overlaps(mark->extent.y0, mark->extent.y1, extent.y0, extent.y1);
}

bool ds_plot_shows(const ds_plot *plot, const ds_mark *mark)
{
    return plot->kind != DS_CHART_LINES ||
           ds_mark_touches(mark, (ds_extent){plot->x.from, plot->x.to, plot->y.from, plot->y.to});
}

bool ds_plot_rows_in(const ds_plot *plot, ds_extent region, ds_selection *rows, ds_arena *arena,
                     ds_error *err)
{
    /* The list first serves as a flag for each row. */
    *rows = (ds_selection){ds_new(arena, size_t, plot->table->row_count, err), 0};
    if (!rows->rows)
        return false;
    for (size_t i = 0; i < plot->mark_count + plot->dot_count; i++) {
        const ds_mark *mark = i < plot->mark_count ? &plot->marks[i] : &plot->dots[i - plot->mark_count];
        if (!ds_mark_touches(mark, region))
            continue;
        for (size_t j = 0; j < mark->rows.count; j++)
            rows->rows[mark->rows.rows[j]] = 1;
    }
    for (size_t row = 0; row < plot->table->row_count; row++) {
        if (rows->rows[row])
            rows->rows[rows->count++] = row;
    }
    return true;
}

static void zoom_axis(ds_chart_axis *wanted, const ds_axis *axis, double from, double to)
{
    wanted->from = axis->categories ? floor(from + 0.5 + 1e-3) - 0.5 : from;
    wanted->to = axis->categories ? fmax(ceil(to - 0.5 - 1e-3) + 0.5, wanted->from + 1) : to;
}

void ds_chart_zoom(ds_chart *chart, const ds_plot *plot, ds_extent region)
{
    if (plot->sideways)
        region = ds_extent_turned(region);
    zoom_axis(&chart->x, plot->sideways ? &plot->y : &plot->x, region.x0, region.x1);
    /* The lengths of bars follow from what is in range. */
    if (!ds_plot_has_bars(plot))
        zoom_axis(&chart->y, plot->sideways ? &plot->x : &plot->y, region.y0, region.y1);
}

/* A mark as named values, in the order to tell them. */
typedef struct {
    size_t count;
    struct {
        const char *name, *text; /* text is NULL for a number */
        double number;
    } items[16];
} facts;

static void add_number(facts *list, const char *name, double number)
{
    list->items[list->count].name = name;
    list->items[list->count].text = NULL;
    list->items[list->count++].number = number;
}

static void add_text(facts *list, const char *name, const char *text)
{
    add_number(list, name, NAN);
    list->items[list->count - 1].text = text;
}

static void add_place(facts *list, const ds_axis *axis, double place)
{
    if (axis->categories)
        add_text(list, axis->name, axis->categories[lround(place)]);
    else
        add_number(list, axis->name, place);
}

/* What names the row of a point, unless an axis says it. */
static void add_identity(facts *list, const ds_plot *plot, size_t row)
{
    static const char *const names[] = {"model", "dim", "row"};
    for (size_t i = 0; i < DS_COUNT(names); i++) {
        size_t column = ds_table_find(plot->table, names[i]);
        if (column == DS_NONE)
            continue;
        const char *name = plot->table->columns[column].name;
        if (name == plot->x.name || name == plot->y.name || (plot->scaled && name == plot->scale.name))
            continue;
        if (plot->table->columns[column].type == DS_COLUMN_TEXT)
            add_text(list, name, ds_table_text(plot->table, row, column));
        else
            add_number(list, name, ds_table_number(plot->table, row, column));
    }
}

static facts facts_of(const ds_plot *plot, const ds_mark *drawn, bool is_dot)
{
    ds_mark mark = plot->sideways ? ds_mark_turned(*drawn) : *drawn;
    const ds_axis *x = plot->sideways ? &plot->y : &plot->x, *y = plot->sideways ? &plot->x : &plot->y;
    bool is_point = is_dot || ds_plot_has_points(plot);
    facts list = {0};
    if (is_point)
        add_identity(&list, plot, mark.rows.rows[0]);
    if (*mark.name)
        add_text(&list, "name", mark.name);
    if (plot->series_count > 1)
        add_text(&list, "series", plot->series[mark.series]);
    if (plot->kind == DS_CHART_HISTOGRAM && !x->categories) {
        add_number(&list, "from", mark.extent.x0);
        add_number(&list, "to", mark.extent.x1);
    } else {
        add_place(&list, x, mark.x);
    }
    if (plot->kind == DS_CHART_BOXES && !is_dot) {
        add_number(&list, "median", mark.value);
        add_number(&list, "q1", mark.extent.y0);
        add_number(&list, "q3", mark.extent.y1);
    } else {
        add_place(&list, y, is_point || plot->scaled ? mark.y : mark.value);
    }
    if (plot->scaled)
        add_number(&list, plot->scale.name, mark.value);
    /* A stacked bar's interval is told of the bar's own length. */
    double base = plot->kind == DS_CHART_BARS ? mark.y - mark.value : 0;
    if (!isnan(mark.low) || !isnan(mark.high)) {
        add_number(&list, "low", mark.low - base);
        add_number(&list, "high", mark.high - base);
    }
    if (!is_dot && (plot->kind == DS_CHART_BOXES || (plot->kind == DS_CHART_BARS && mark.rows.count > 1)))
        add_number(&list, "n", (double)mark.rows.count);
    return list;
}

void ds_mark_describe(ds_buffer *out, const ds_plot *plot, const ds_mark *mark)
{
    facts list = facts_of(plot, mark, false);
    const char *separator = "";
    for (size_t i = 0; i < list.count; i++) {
        const char *text = list.items[i].text;
        double number = list.items[i].number;
        if (text ? !*text : isnan(number))
            continue;
        ds_buffer_text(out, separator);
        separator = ", ";
        if (text) {
            ds_text_printable(out, text);
        } else {
            ds_text_printable(out, list.items[i].name);
            ds_buffer_format(out, " %.*g", number == floor(number) ? 12 : 4, number);
        }
    }
}

ds_table *ds_plot_points(const ds_plot *plot, ds_arena *arena, ds_error *err)
{
    ds_table *table = ds_table_new(arena, NULL, 0, err);
    for (size_t i = 0; table && i < plot->mark_count + plot->dot_count; i++) {
        bool is_dot = i >= plot->mark_count;
        facts list = facts_of(plot, is_dot ? &plot->dots[i - plot->mark_count] : &plot->marks[i], is_dot);
        size_t row = ds_table_add_row(table);
        for (size_t j = 0; j < list.count; j++) {
            const char *text = list.items[j].text;
            size_t column = ds_table_find(table, list.items[j].name);
            if (column == DS_NONE)
                column = ds_table_add_column(
                    table, &(ds_column){list.items[j].name, "", text ? DS_COLUMN_TEXT : DS_COLUMN_NUMBER, 0});
            if (text)
                ds_table_set_text(table, row, column, text);
            else
                ds_table_set_number(table, row, column, list.items[j].number);
        }
    }
    return table && ds_table_check(table, err) ? table : NULL;
}

/* Rows in groups by the value of a column, for categories and series. */
#include "chart/plot_build.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/order.h"

typedef struct {
    const char *text;
    double number;
    size_t row;
    size_t first_row; /* that has this value */
} cell;

static int compare_values(const cell *a, const cell *b)
{
    if (a->number != b->number)
        return DS_COMPARE(a->number, b->number);
    return strcmp(a->text, b->text);
}

static int by_value(const void *first, const void *second)
{
    const cell *a = first;
    const cell *b = second;
    int order = compare_values(a, b);
    return order ? order : DS_COMPARE(a->row, b->row);
}

static int by_first_row(const void *first, const void *second)
{
    const cell *a = first;
    const cell *b = second;
    return DS_COMPARE(a->first_row, b->first_row);
}

/* Those that are not missing, group by group. Returns how many. */
static size_t sort_cells(const ds_plot_build *build, size_t column, cell *cells)
{
    const ds_table *table = build->plot->table;
    bool is_text = table->columns[column].type == DS_COLUMN_TEXT;

    size_t count = 0;
    for (size_t i = 0; i < build->rows.count; i++) {
        size_t row = build->rows.rows[i];
        if (ds_table_is_missing(table, row, column))
            continue;

        double number = is_text ? 0 : ds_table_number(table, row, column);
        cells[count++] = (cell){ds_table_text(table, row, column), number, row, row};
    }

    qsort(cells, count, sizeof *cells, by_value);
    for (size_t i = 1; i < count; i++)
        if (compare_values(&cells[i], &cells[i - 1]) == 0)
            cells[i].first_row = cells[i - 1].first_row;

    if (is_text)
        qsort(cells, count, sizeof *cells, by_first_row);
    return count;
}

/* Every row may be a group, so these names are not few. */
static const char *name_of(ds_plot_build *build, size_t column, const cell *value, ds_error *err)
{
    if (build->plot->table->columns[column].type == DS_COLUMN_TEXT)
        return value->text;
    return ds_arena_format(build->arena, err, "%.7g", value->number);
}

bool ds_plot_group_rows(ds_plot_build *build, size_t column, ds_plot_groups *groups, ds_error *err)
{
    const ds_selection *rows = &build->rows;
    cell *cells = ds_new(&build->scratch, cell, rows->count, err);
    *groups = (ds_plot_groups){
        .of_row = ds_new(&build->scratch, double, build->plot->table->row_count, err),
        .sizes = ds_new(&build->scratch, size_t, rows->count, err),
        .names = ds_new(build->arena, const char *, rows->count + 1, err),
    };
    if (!cells || !groups->of_row || !groups->sizes || !groups->names)
        return false;

    for (size_t i = 0; i < rows->count; i++)
        groups->of_row[rows->rows[i]] = NAN;

    size_t count = sort_cells(build, column, cells);
    for (size_t i = 0; i < count; i++) {
        bool starts_group = i == 0 || cells[i].first_row != cells[i - 1].first_row;
        if (starts_group) {
            groups->names[groups->count] = name_of(build, column, &cells[i], err);
            if (!groups->names[groups->count])
                return false;
            groups->count++;
        }

        size_t group = groups->count - 1;
        groups->of_row[cells[i].row] = (double)group;
        groups->sizes[group]++;
    }
    return true;
}

static size_t largest_group(const ds_plot_groups *groups)
{
    size_t largest = 0;
    for (size_t i = 1; i < groups->count; i++)
        if (groups->sizes[i] > groups->sizes[largest])
            largest = i;
    return largest;
}

/* Keeps the largest groups in their order. The rows of the others then have no group. */
static bool keep_largest(ds_plot_build *build, ds_plot_groups *groups, ds_error *err)
{
    double *renumbered = ds_new(&build->scratch, double, groups->count, err);
    if (!renumbered)
        return false;

    /* A size of 0 marks a group as kept. */
    for (int i = 0; i < DS_DISTINCT_SERIES; i++)
        groups->sizes[largest_group(groups)] = 0;

    size_t kept = 0;
    for (size_t i = 0; i < groups->count; i++) {
        renumbered[i] = NAN;
        if (groups->sizes[i] == 0) {
            renumbered[i] = (double)kept;
            groups->names[kept++] = groups->names[i];
        }
    }
    groups->count = kept;

    for (size_t i = 0; i < build->rows.count; i++) {
        double *group = &groups->of_row[build->rows.rows[i]];
        if (!isnan(*group))
            *group = renumbered[(size_t)*group];
    }
    return true;
}

bool ds_plot_group_colors(ds_plot_build *build, ds_plot_groups *groups, ds_error *err)
{
    if (!ds_plot_group_rows(build, build->color, groups, err))
        return false;

    ds_chart_kind kind = build->chart->kind;
    bool can_pool = kind == DS_CHART_SCATTER || kind == DS_CHART_HISTOGRAM;
    bool pools = can_pool && groups->count > DS_DISTINCT_SERIES;
    if (pools && !keep_largest(build, groups, err))
        return false;

    for (size_t i = 0; i < build->rows.count; i++) {
        double *group = &groups->of_row[build->rows.rows[i]];
        if (isnan(*group)) {
            *group = (double)groups->count;
            groups->has_rest = true;
        }
    }

    if (groups->has_rest)
        groups->names[groups->count++] = pools ? "(other)" : "(missing)";
    return true;
}

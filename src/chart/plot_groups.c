/* Rows in groups by the value of a column, for categories and series. */
#include "chart/plot_build.h"

#include <math.h>

#include "base/hash.h"
#include "base/sort.h"

/* A key for each row that has a value, the same for equal values. Returns how many. */
static size_t take_keys(const ds_plot_build *build, size_t column, ds_keyed *rows)
{
    const ds_table *table = build->plot->table;
    bool is_text = table->columns[column].type == DS_COLUMN_TEXT;

    size_t count = 0;
    for (size_t i = 0; i < build->rows.count; i++) {
        size_t row = build->rows.rows[i];
        if (ds_table_is_missing(table, row, column))
            continue;

        ds_cell cell = table->cells[column][row];
        rows[count++] = (ds_keyed){is_text ? ds_hash_text(0, cell.text) : ds_number_key(cell.number), row};
    }
    return count;
}

/* Texts end up keyed by the first row that has them. */
static bool sort_into_groups(ds_keyed *rows, size_t count, bool are_texts, ds_error *err)
{
    if (!ds_sort_keyed(rows, count, err))
        return false;
    if (!are_texts)
        return true;

    ds_keyed first = {0};
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || rows[i].key != first.key)
            first = rows[i];
        rows[i].key = first.index;
    }
    return ds_sort_keyed(rows, count, err);
}

/* Every row may be a group, so these names are not few. */
static const char *name_of(ds_plot_build *build, size_t column, size_t row, ds_error *err)
{
    const ds_table *table = build->plot->table;
    if (table->columns[column].type == DS_COLUMN_TEXT)
        return ds_table_text(table, row, column);
    return ds_arena_format(build->arena, err, "%.7g", ds_table_number(table, row, column));
}

bool ds_plot_group_rows(ds_plot_build *build, size_t column, ds_plot_groups *groups, ds_error *err)
{
    const ds_selection *rows = &build->rows;
    ds_keyed *cells = ds_new(&build->scratch, ds_keyed, rows->count, err);
    *groups = (ds_plot_groups){
        .of_row = ds_new(&build->scratch, double, build->plot->table->row_count, err),
        .sizes = ds_new(&build->scratch, size_t, rows->count, err),
        .names = ds_new(build->arena, const char *, rows->count + 1, err),
    };
    if (!cells || !groups->of_row || !groups->sizes || !groups->names)
        return false;

    for (size_t i = 0; i < rows->count; i++)
        groups->of_row[rows->rows[i]] = NAN;

    size_t count = take_keys(build, column, cells);
    if (!sort_into_groups(cells, count, build->plot->table->columns[column].type == DS_COLUMN_TEXT, err))
        return false;

    for (size_t i = 0; i < count; i++) {
        bool starts_group = i == 0 || cells[i].key != cells[i - 1].key;
        if (starts_group) {
            groups->names[groups->count] = name_of(build, column, cells[i].index, err);
            if (!groups->names[groups->count])
                return false;
            groups->count++;
        }

        size_t group = groups->count - 1;
        groups->of_row[cells[i].index] = (double)group;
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

/* From a summary in an analysis, such as a decile or a cluster, to its models and dimensions. The tables of a
 * result are joined by the columns that they share. */
#include <string.h>

#include "tui/app.h"

bool ui_is_cluster_list(const ds_table *table)
{
    return ds_table_find(table, "cluster") != DS_NONE && ds_table_find(table, "size") != DS_NONE;
}

/* Whether tables may be joined by it. Numbers are measurements, except for the bandwidth. */
static bool is_key(const ds_column *column)
{
    if (column->type == DS_COLUMN_NUMBER)
        return strcmp(column->name, "alpha") == 0;
    return ds_choice_position("model|dim|selected", column->name) == DS_NONE;
}

static void add_test(ds_buffer *filter, const char *name, const ds_table *table, size_t row, size_t column)
{
    ds_buffer_format(filter, "%s%s = ", filter->size ? " and " : "", name);
    if (table->columns[column].type == DS_COLUMN_TEXT)
        ds_buffer_format(filter, "\"%s\"", ds_table_text(table, row, column));
    else
        ds_buffer_format(filter, "%.15g", ds_table_number(table, row, column));
}

/* Returns how many tests the filter has. A comparison's `group` is a value of the column that it names. */
static size_t join(ds_buffer *filter, const ds_table *table, size_t row, const ds_table *details)
{
    const char *compared = ds_table_text(table, row, ds_table_find(table, "column"));
    size_t count = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        const ds_column *column = &table->columns[i];
        const char *name = *compared && strcmp(column->name, "group") == 0 ? compared : column->name;
        if (!is_key(column) || ds_table_is_missing(table, row, i) || ds_table_find(details, name) == DS_NONE)
            continue;

        add_test(filter, name, table, row, i);
        count++;
    }
    return count;
}

static bool lists_details(const ui_content *content)
{
    return content->type == &ui_list_pane && ds_table_find(content->table, "model") != DS_NONE &&
           !ui_is_cluster_list(content->table);
}

static bool finds_rows(const ds_buffer *filter, const ds_table *table, ds_arena *arena)
{
    ds_selection rows;
    ds_error unfit;
    if (filter->size >= UI_TEXT_MAX || !ds_select(&rows, table, filter->data, NULL, arena, &unfit))
        return false;
    return rows.count > 0;
}

/* The list of models or dimensions that shares the most with the row, and has rows for it; or DS_NONE. */
static size_t choose_details(ui_app *app, const ui_view *result, const ds_table *table, size_t row,
                             char filter[UI_TEXT_MAX])
{
    size_t best = DS_NONE;
    size_t most_shared = 0;
    for (size_t i = 0; i < UI_MAX_PANES; i++) {
        const ui_content *content = &result->panes[i].content;
        if (!lists_details(content))
            continue;

        ds_buffer tests = {0};
        size_t shared = join(&tests, table, row, content->table);
        bool is_better = best == DS_NONE || shared > most_shared;
        if (is_better && finds_rows(&tests, content->table, &app->scratch)) {
            best = i;
            most_shared = shared;
            snprintf(filter, UI_TEXT_MAX, "%s", ds_buffer_string(&tests));
        }
        ds_buffer_free(&tests);
    }
    return best;
}

ui_reply ui_open_behind(ui_app *app, const ds_table *table, size_t row, ds_error *err)
{
    ui_view *result = ui_result_holder(ui_top(app));
    if (!result)
        return UI_PASSED;

    char filter[UI_TEXT_MAX];
    size_t pane = choose_details(app, result, table, row, filter);
    if (pane == DS_NONE)
        return UI_PASSED;

    ui_view *view = ui_view_new(&ui_rows_view, UI_NOTHING, err);
    if (!view)
        return UI_FAILED;

    view->origin = result;
    view->origin_pane = pane;
    result->references++;

    snprintf(view->words, sizeof view->words, "%s", result->panes[pane].content.name);
    snprintf(view->panes[0].place.filter, UI_TEXT_MAX, "%s", filter);
    return ui_push(app, view);
}

#include "tui/view/result_panes.h"

#include <string.h>

#include "base/small.h"

/* This and show_tables fill the panes from *used on, and count them there. */
static bool show_charts(ui_view *view, const ds_result *result, size_t *used, ds_error *err)
{
    /* One pane is left for a table. */
    for (size_t i = 0; i < result->chart_count && *used < UI_RESULT_ABOUT - 1; i++) {
        const ds_result_chart *chart = &result->charts[i];
        ui_content content = {.type = &ui_chart_pane,
                              .table = chart->table,
                              .name = chart->name,
                              .chart = chart->chart,
                              .figure = ui_result_words(view, "--chart", chart->name, err)};
        if (!content.figure)
            return false;
        for (size_t t = 0; t < result->table_count; t++) {
            if (result->tables[t].table == chart->table)
                content.source = ui_result_words(view, "--table", result->tables[t].name, err);
        }

        ui_pane *pane = &view->panes[(*used)++];
        if (!ui_pane_show(pane, content, err))
            return false;
        ui_pane_title(pane, "%s", chart->chart.title ? chart->chart.title : chart->name);
    }
    return true;
}

/* A table's tab must differ from that of a chart of the same name. */
static const char *tab_name(const ds_result *result, const ds_result_table *table, ds_arena *arena)
{
    for (size_t i = 0; i < result->chart_count; i++) {
        if (strcmp(result->charts[i].name, table->name) == 0)
            return ds_format(arena, "%s table", table->name);
    }
    return table->name;
}

static bool show_tables(ui_view *view, const ds_result *result, const char *hidden, size_t *used,
                        ds_error *err)
{
    for (size_t i = 0; i < result->table_count && *used < UI_RESULT_ABOUT; i++) {
        const ds_result_table *table = &result->tables[i];
        if (hidden && ds_choice_position(hidden, table->name) != DS_NONE)
            continue;

        ui_content content = {.type = &ui_list_pane,
                              .table = table->table,
                              .name = tab_name(result, table, &view->arena),
                              .source = ui_result_words(view, "--table", table->name, err)};
        if (!content.source)
            return false;

        ui_pane *pane = &view->panes[(*used)++];
        if (!ui_pane_show(pane, content, err))
            return false;
        ui_pane_title(pane, "%s", table->title);
    }
    return true;
}

bool ui_fill_result_panes(ui_view *view, const ds_analysis *analysis, const ds_result *result,
                          uint64_t stale_from, ds_error *err)
{
    size_t used = 0;
    if (analysis->tables_first && !show_tables(view, result, analysis->hidden_tables, &used, err))
        return false;
    if (!show_charts(view, result, &used, err))
        return false;
    if (!analysis->tables_first && !show_tables(view, result, analysis->hidden_tables, &used, err))
        return false;

    for (size_t i = 0; i < used; i++)
        view->panes[i].content.stale_from = stale_from;
    return true;
}

/* A large window shows a chart beside a table. A small one has room for pictures under a table only. */
void ui_lay_out_result(ui_view *view, ds_cell_area area)
{
    enum { SMALL_PREVIEW_LINES = 7 };
    bool roomy = ui_is_roomy(area);

    bool has_chart = false;
    for (size_t i = 0; i < UI_RESULT_ABOUT; i++)
        has_chart |= view->panes[i].content.plot != NULL;

    ds_cell_area charts = area;
    if (roomy && has_chart)
        charts = ui_take_left(&area, area.width / 2);

    ui_pane *preview = &view->panes[UI_RESULT_PREVIEW];
    bool in_table = view->panes[view->focus].content.type == &ui_list_pane;
    if (preview->content.type && (roomy || in_table)) {
        int lines_above = roomy ? area.height / 2 : area.height - SMALL_PREVIEW_LINES;
        preview->area = area;
        area = ui_take_top(&preview->area, lines_above);
    }

    for (size_t i = 0; i <= UI_RESULT_ABOUT; i++)
        view->panes[i].area = roomy && view->panes[i].content.plot ? charts : area;
}

#include "analysis/contents.h"

static const ds_column COLUMNS[] = {
    {"kind", "table or chart", DS_COLUMN_TEXT, 0},
    {"name", "for --table or --chart", DS_COLUMN_TEXT, 0},
    {"title", "what it holds", DS_COLUMN_TEXT, 0},
};

static void add_row(ds_table *table, const char *kind, const char *name, const char *title)
{
    ds_table_add_row(table);
    ds_table_put_text(table, kind);
    ds_table_put_text(table, name);
    ds_table_put_text(table, title);
}

static bool read_newest(const ds_study *study, const ds_analysis *analysis, ds_result *result,
                        ds_arena *arena, ds_error *err)
{
    ds_analysis_status *stored;
    size_t count;
    if (!ds_analysis_results(study, analysis, &stored, &count, arena, err))
        return false;
    if (!count)
        return ds_fail(err, "%s has no result yet; `dimscope analyze %s` makes one", analysis->name,
                       analysis->name);

    return ds_result_read(study->store, stored->result, result, arena, err);
}

ds_table *ds_contents_table(const ds_study *study, const ds_analysis *analysis, ds_arena *arena,
                            ds_error *err)
{
    ds_result result = {0};
    if (!read_newest(study, analysis, &result, arena, err))
        return NULL;

    ds_table *table = ds_table_new(arena, COLUMNS, DS_COUNT(COLUMNS), err);
    if (!table)
        return NULL;

    for (size_t i = 0; i < result.table_count; i++)
        add_row(table, "table", result.tables[i].name, result.tables[i].title);
    for (size_t i = 0; i < result.chart_count; i++)
        add_row(table, "chart", result.charts[i].name, result.charts[i].chart.title);
    if (analysis->montage)
        add_row(table, "chart", analysis->montage->name, analysis->montage->title);
    return ds_table_check(table, err) ? table : NULL;
}

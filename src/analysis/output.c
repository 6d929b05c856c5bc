/* The tables, charts and notes that an analysis leaves. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "analysis/run.h"

bool ds_run_add_table(ds_run *run, const char *name, const char *title, const ds_table *table)
{
    ds_result *result = &run->findings.result;
    ds_result_table *tables =
        ds_arena_grow(run->arena, result->tables, result->table_count, sizeof *tables, run->err);
    if (!tables)
        return false;
    tables[result->table_count++] = (ds_result_table){name, title, table};
    result->tables = tables;
    return true;
}

ds_table *ds_run_table(ds_run *run, const char *name, const char *title, const ds_column *columns,
                       size_t count)
{
    ds_table *table = ds_table_new(run->arena, columns, count, run->err);
    return table && ds_run_add_table(run, name, title, table) ? table : NULL;
}

/* Returns the position of `universality`. */
static size_t add_columns(ds_table *table, const ds_column *columns, size_t count)
{
    for (size_t c = 0; c < count; c++)
        ds_table_add_column(table, &columns[c]);
    return ds_table_add_column(table, &(ds_column)DS_UNIVERSALITY_COLUMN);
}

ds_table *ds_run_models_table(ds_run *run, const char *name, const char *title, const ds_column *columns,
                              size_t count)
{
    ds_table *table = ds_run_table(run, name, title, DS_COLUMNS(DS_MODEL_COLUMN));
    if (!table)
        return NULL;
    size_t last = add_columns(table, columns, count);
    for (size_t m = 0; m < run->model_count; m++) {
        ds_table_add_row(table);
        ds_table_put_text(table, run->models[m]->name);
        ds_table_set_number(table, m, last, ds_current_universality(run->models[m]));
    }
    return ds_table_check(table, run->err) ? table : NULL;
}

ds_table *ds_run_dims_table(ds_run *run, const char *name, const char *title, const ds_column *columns,
                            size_t count)
{
    ds_table *table = ds_run_table(run, name, title, DS_COLUMNS(DS_MODEL_COLUMN, DS_DIM_COLUMN));
    if (!table)
        return NULL;
    size_t last = add_columns(table, columns, count);
    for (size_t m = 0; m < run->model_count; m++) {
        const ds_model *model = run->models[m];
        for (size_t k = 0; model->fit && k < model->fit->width; k++) {
            size_t row = ds_table_add_row(table);
            ds_table_put_text(table, model->name);
            ds_table_put_number(table, (double)k);
            ds_table_set_number(table, row, last, model->scores ? model->scores->universality[k] : NAN);
        }
    }
    return ds_table_check(table, run->err) ? table : NULL;
}

void ds_put_numbers(ds_table *table, const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ds_table_put_number(table, numbers[i]);
}

void ds_set_number(ds_table *table, size_t row, const char *column, double number)
{
    ds_table_set_number(table, row, ds_table_find(table, column), number);
}

double ds_get_number(const ds_table *table, size_t row, const char *column)
{
    return ds_table_number(table, row, ds_table_find(table, column));
}

double *ds_run_numbers(ds_run *run, const ds_table *table, const char *column)
{
    double *numbers =
        ds_table_check(table, run->err) ? ds_new(run->arena, double, table->row_count, run->err) : NULL;
    size_t c = ds_table_find(table, column);
    for (size_t row = 0; numbers && row < table->row_count; row++)
        numbers[row] = ds_table_number(table, row, c);
    return numbers;
}

void ds_run_chart(ds_run *run, const char *name, const ds_table *table, ds_chart chart)
{
    ds_result *result = &run->findings.result;
    ds_result_chart *charts =
        ds_arena_grow(run->arena, result->charts, result->chart_count, sizeof *charts, run->err);
    run->failed |= !charts;
    if (charts) {
        charts[result->chart_count++] = (ds_result_chart){name, chart, table};
        result->charts = charts;
    }
}

void ds_run_level(ds_run *run, const char *name, const char *meaning, double at, double spread)
{
    const ds_result *result = &run->findings.result;
    for (size_t i = 0; i < result->chart_count; i++) {
        ds_chart *chart = &result->charts[i].chart;
        if (strcmp(result->charts[i].name, name) != 0)
            continue;
        chart->level = (ds_chart_level){true, at, spread};
        chart->note = ds_run_text(run, "%s%sdashed: %s", chart->note ? chart->note : "",
                                  chart->note ? "; " : "", meaning);
    }
}

__attribute__((format(printf, 2, 0))) static const char *format_text(ds_run *run, const char *format,
                                                                     va_list list)
{
    char text[1024];
    vsnprintf(text, sizeof text, format, list);
    const char *copy = ds_arena_text(run->arena, text, run->err);
    run->failed |= !copy;
    return copy ? copy : "";
}

const char *ds_run_text(ds_run *run, const char *format, ...)
{
    va_list list;
    va_start(list, format);
    const char *text = format_text(run, format, list);
    va_end(list);
    return text;
}

void ds_run_note(ds_run *run, const char *format, ...)
{
    ds_findings *findings = &run->findings;
    const char **notes =
        ds_arena_grow(run->arena, findings->notes, findings->note_count, sizeof *notes, run->err);
    run->failed |= !notes;
    if (!notes)
        return;
    va_list list;
    va_start(list, format);
    notes[findings->note_count++] = format_text(run, format, list);
    va_end(list);
    findings->notes = notes;
}

void ds_run_measure(ds_run *run, const char *name, double value, const char *help)
{
    if (!run->summary)
        run->summary =
            ds_table_new(run->arena,
                         DS_COLUMNS(DS_TEXT("measure", "its name"), DS_SMALL_NUMBER("value", "its value"),
                                    DS_TEXT("meaning", "what it is")),
                         run->err);
    run->failed |= !run->summary;
    if (!run->summary)
        return;
    ds_table_add_row(run->summary);
    ds_table_put_text(run->summary, name);
    ds_table_put_number(run->summary, value);
    ds_table_put_text(run->summary, help);
}

static ds_short_text label_number(const char *before, double value, int decimals, const char *after)
{
    ds_short_text label = {"undefined"};
    if (isfinite(value))
        snprintf(label.text, sizeof label.text, "%s%.*f%s", before, decimals, value, after);
    return label;
}

ds_short_text ds_shown(double value)
{
    return label_number("", value, 3, "");
}

ds_short_text ds_shown_percent(double share)
{
    return label_number("", 100 * share, 0, "%");
}

ds_short_text ds_shown_p(double p)
{
    return isnan(p)    ? (ds_short_text){"p undefined"}
           : p < 0.001 ? (ds_short_text){"p < 0.001"}
                       : label_number("p = ", p, 3, "");
}

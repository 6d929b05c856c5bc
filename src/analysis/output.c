/* The tables and charts that an analysis leaves. */
#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "analysis/run.h"

double ds_current_universality(const ds_model *model)
{
    return model->scores ? model->universality : NAN;
}

void ds_run_add_table(ds_run *run, const char *name, const char *title, const ds_table *table)
{
    ds_result *result = &run->outcome.result;
    ds_append(run->arena, result->tables, result->table_count, (ds_result_table){name, title, table});
}

ds_table *ds_run_table(ds_run *run, const char *name, const char *title, const ds_column *columns,
                       size_t count)
{
    ds_table *table = ds_table_new(run->arena, columns, count, run->err);
    if (table)
        ds_run_add_table(run, name, title, table);
    return table;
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

double *ds_run_numbers(ds_run *run, const ds_table *table, const char *column)
{
    if (!ds_table_check(table, run->err))
        return NULL;
    double *numbers = ds_new(run->arena, double, table->row_count, run->err);
    if (!numbers)
        return NULL;

    size_t c = ds_table_find(table, column);
    for (size_t row = 0; row < table->row_count; row++)
        numbers[row] = ds_table_number(table, row, c);
    return numbers;
}

void ds_run_chart(ds_run *run, const char *name, const ds_table *table, ds_chart chart)
{
    ds_result *result = &run->outcome.result;
    ds_append(run->arena, result->charts, result->chart_count, (ds_result_chart){name, chart, table});
}

void ds_run_remark(ds_run *run, ds_chart *chart, const char *remark)
{
    if (chart->note && *chart->note)
        chart->note = ds_run_text(run, "%s; %s", chart->note, remark);
    else
        chart->note = remark;
}

void ds_run_level(ds_run *run, const char *name, const char *meaning, double at, double spread)
{
    const ds_result *result = &run->outcome.result;
    for (size_t i = 0; i < result->chart_count; i++) {
        if (strcmp(result->charts[i].name, name) != 0)
            continue;

        ds_chart *chart = &result->charts[i].chart;
        chart->level = (ds_chart_level){true, at, spread};
        ds_run_remark(run, chart, ds_run_text(run, "dashed: %s", meaning));
    }
}

const char *ds_run_text(ds_run *run, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = ds_format_list(run->arena, format, arguments);
    va_end(arguments);
    return text;
}

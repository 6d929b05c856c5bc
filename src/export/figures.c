#include "export/figures.h"

#include <math.h>
#include <string.h>

#include "base/small.h"
#include "catalog/dims.h"
#include "export/files.h"
#include "study/tables.h"

static bool has_values(const ds_table *table, const char *name)
{
    size_t column = ds_table_find(table, name);
    for (size_t row = 0; column != DS_NONE && row < table->row_count; row++) {
        if (!ds_table_is_missing(table, row, column))
            return true;
    }
    return false;
}

static bool universality(const ds_study *study, ds_address of, ds_figure *figure, ds_arena *arena,
                         ds_error *err)
{
    figure->chart = (ds_chart){.kind = DS_CHART_HISTOGRAM,
                               .x = {"universality,raw_universality", "universality", 0, NAN, false},
                               .y = {.label = "dimensions"}};
    figure->table = ds_dims_table(study, of.model, true, arena, err);
    return figure->table;
}

static const ds_table *rows_of_voters(const ds_study *study, const ds_table *dims, ds_arena *arena,
                                      ds_error *err)
{
    ds_selection rows;
    if (!ds_select_all(&rows, dims, arena, err))
        return NULL;

    size_t model = ds_table_find(dims, "model");
    rows.count = 0;
    for (size_t row = 0; row < dims->row_count; row++) {
        if (ds_study_find(study, ds_table_text(dims, row, model))->votes)
            rows.rows[rows.count++] = row;
    }
    if (!rows.count || rows.count == dims->row_count)
        return dims;

    ds_column_choice columns;
    if (!ds_choose_columns(&columns, dims, NULL, arena, err))
        return NULL;
    return ds_table_part(dims, &rows, &columns, arena, err);
}

static ds_chart eta2_chart(const ds_table *dims)
{
    ds_chart chart = {.kind = DS_CHART_SCATTER,
                      .x = {.columns = "universality"},
                      .y = {.columns = "eta2", .label = "category η²"},
                      .trend = true};
    if (!has_values(dims, "eta2") && has_values(dims, "ceiling"))
        chart.y = (ds_chart_axis){.columns = "ceiling", .label = "stability ceiling"};
    return chart;
}

/* Its ρ is that of `analyze consistency`, which leaves out the models that have no vote. */
bool ds_eta2_figure(const ds_study *study, const ds_table *dims, ds_figure *figure, ds_arena *arena,
                    ds_error *err)
{
    figure->table = rows_of_voters(study, dims, arena, err);
    if (!figure->table)
        return false;

    figure->chart = eta2_chart(figure->table);
    return true;
}

static bool eta2(const ds_study *study, ds_address of, ds_figure *figure, ds_arena *arena, ds_error *err)
{
    const ds_table *dims = ds_dims_table(study, of.model, true, arena, err);
    if (!dims)
        return false;
    if (!of.model)
        return ds_eta2_figure(study, dims, figure, arena, err);

    figure->table = dims;
    figure->chart = eta2_chart(dims);
    return true;
}

static bool models(const ds_study *study, ds_address of, ds_figure *figure, ds_arena *arena, ds_error *err)
{
    (void)of;
    const ds_table *by_name = ds_models_table(study, arena, err);
    if (!by_name)
        return false;

    figure->table = ds_table_query(by_name, NULL, "-universality", NULL, arena, err);
    figure->chart = (ds_chart){.kind = DS_CHART_BARS,
                               .x = {.columns = "model"},
                               .y = {.columns = "universality", .label = "mean universality"},
                               .note = "with 95% intervals",
                               .low = "universality_low",
                               .high = "universality_high"};
    if (figure->table && !has_values(figure->table, "universality_low"))
        figure->chart.note = NULL;
    return figure->table;
}

static bool bandwidths(const ds_study *study, ds_address of, ds_figure *figure, ds_arena *arena,
                       ds_error *err)
{
    (void)study;
    figure->chart = (ds_chart){.kind = DS_CHART_LINES,
                               .x = {.columns = "alpha", .label = "bandwidth α"},
                               .y = {.columns = "stability,explained_variance,harmonic", .label = "score"},
                               .chosen = "selected"};
    figure->table = ds_bandwidths_table(of.model, arena, err);
    return figure->table;
}

static bool distances(const ds_study *study, ds_address of, ds_figure *figure, ds_arena *arena, ds_error *err)
{
    (void)study;
    figure->chart = (ds_chart){.kind = DS_CHART_HISTOGRAM,
                               .x = {.columns = "distance"},
                               .y = {.label = "pairs of images"},
                               .weight = "pairs"};
    if (of.model->kernel)
        figure->chart.note = ds_format(arena, "median %.4g", of.model->kernel->median);

    figure->table = ds_distances_table(of.model, arena, err);
    return figure->table;
}

static bool loadings(const ds_study *study, ds_address of, ds_figure *figure, ds_arena *arena, ds_error *err)
{
    figure->chart = (ds_chart){
        .kind = DS_CHART_HISTOGRAM, .x = {.columns = "loading"}, .y = {.label = "images", .log = true}};
    figure->table = ds_loadings_table(study, of, arena, err);
    return figure->table;
}

const ds_builtin_figure ds_builtin_figures[] = {
    {"universality", "calibrated and raw universality of the dimensions", DS_OF_STUDY_OR_MODEL, universality},
    {"eta2", "η², or else the ceiling, against universality", DS_OF_STUDY_OR_MODEL, eta2},
    {"models", "each model's mean universality", DS_OF_STUDY, models},
    {"bandwidths", "stability and explained variance over α", DS_OF_MODEL, bandwidths},
    {"distances", "distances between the features of pairs of images", DS_OF_MODEL, distances},
    {"loadings", "a dimension's loadings", DS_OF_DIM, loadings},
    {0},
};

const ds_builtin_figure *ds_builtin_figure_find(const char *name)
{
    for (const ds_builtin_figure *figure = ds_builtin_figures; figure->name; figure++) {
        if (!strcmp(figure->name, name))
            return figure;
    }
    return NULL;
}

const char *ds_figure_operand(ds_figure_subject subject)
{
    static const char *const operands[] = {"", "[MODEL]", "MODEL", "MODEL:K"};
    return operands[subject];
}

static bool takes(ds_figure_subject subject, ds_address of)
{
    if (of.model && of.dim != DS_NONE)
        return subject == DS_OF_DIM;
    if (subject == DS_OF_STUDY_OR_MODEL)
        return true;
    return subject == (of.model ? DS_OF_MODEL : DS_OF_STUDY);
}

bool ds_figure_make(const ds_study *study, const char *name, ds_address of, ds_figure *figure,
                    ds_arena *arena, ds_error *err)
{
    const ds_builtin_figure *builtin = ds_builtin_figure_find(name);
    if (!builtin)
        return ds_fail_usage(err, "there is no figure %s", name);
    if (!takes(builtin->subject, of))
        return ds_fail_usage(err, "that figure is asked for as: %s %s", name,
                             ds_figure_operand(builtin->subject));

    return builtin->make(study, of, figure, arena, err);
}

static bool is_text(const ds_table *table, const char *name)
{
    size_t column = 0;
    ds_error unknown; /* making the plot will say so */
    if (!name || !ds_table_require(table, name, &column, &unknown))
        return false;
    return table->columns[column].type == DS_COLUMN_TEXT;
}

static bool has_room_for_intervals(const ds_table *table, const char *y)
{
    enum { MOST_INTERVALS = 200 };
    if (strcmp(y, "universality") != 0 || table->row_count > MOST_INTERVALS)
        return false;
    return has_values(table, "universality_low") && has_values(table, "universality_high");
}

ds_chart ds_chart_for_columns(const ds_table *table, const char *x, const char *y)
{
    if (!y || !*y)
        return (ds_chart){.kind = DS_CHART_HISTOGRAM, .x = {.columns = x}};

    ds_chart chart = {.kind = DS_CHART_SCATTER, .x = {.columns = x}, .y = {.columns = y}, .trend = true};
    if (is_text(table, x)) {
        chart.kind = is_text(table, y) ? DS_CHART_HEAT_MAP : DS_CHART_BOXES;
    } else if (has_room_for_intervals(table, y)) {
        chart.low = "universality_low";
        chart.high = "universality_high";
    }
    return chart;
}

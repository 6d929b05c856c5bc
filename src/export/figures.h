/* The built-in charts, declared once for the explorer, `export figure` and the report. */
#ifndef DIMSCOPE_EXPORT_FIGURES_H
#define DIMSCOPE_EXPORT_FIGURES_H

#include "chart/chart.h"
#include "study/study.h"
#include "table/table.h"

typedef struct {
    ds_chart chart;
    const ds_table *table;
} ds_figure;

typedef enum { DS_OF_STUDY, DS_OF_STUDY_OR_MODEL, DS_OF_MODEL, DS_OF_DIM } ds_figure_subject;
/* As in a usage line: "[MODEL]". */
const char *ds_figure_operand(ds_figure_subject subject);

typedef struct {
    const char *name, *summary;
    ds_figure_subject subject;
    bool (*make)(const ds_study *study, ds_address of, ds_figure *figure, ds_arena *arena, ds_error *err);
} ds_builtin_figure;

/* Ended by a NULL name: universality [MODEL], eta2 [MODEL], models, bandwidths MODEL, distances MODEL and
 * loadings MODEL:K. */
extern const ds_builtin_figure ds_builtin_figures[];
const ds_builtin_figure *ds_builtin_figure_find(const char *name);

/* `of` is {NULL, DS_NONE} for the whole study. Before there are scores, a figure may have nothing to show. */
bool ds_figure_make(const ds_study *study, const char *name, ds_address of, ds_figure *figure,
                    ds_arena *arena, ds_error *err);

/* The whole study's `eta2`, from the table of its `universality`, which saves making that again. */
bool ds_eta2_figure(const ds_study *study, const ds_table *dims, ds_figure *figure, ds_arena *arena,
                    ds_error *err);

/* What suits two columns, of which `y` may be NULL: a histogram, a scatter, boxes, or a heat map of counts.
 */
ds_chart ds_chart_for_columns(const ds_table *table, const char *x, const char *y);

#endif

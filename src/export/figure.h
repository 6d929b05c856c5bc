/* One figure as a file: a chart with its points, or an analysis's montage. */
#ifndef DIMSCOPE_EXPORT_FIGURE_H
#define DIMSCOPE_EXPORT_FIGURE_H

#include "export/montage.h"
#include "export/source.h"
#include "render/figure.h"

typedef struct {
    ds_export_source source;
    ds_chart chart;
    const ds_result_montage *montage; /* if that was chosen, and no chart */
} ds_chosen_figure;

/* `operand` is a model, a dimension or NULL. */
bool ds_choose_builtin_figure(const ds_export *export, const char *name, const char *operand,
                              ds_chosen_figure *figure, ds_error *err);
/* Among those of the source's result. A NULL name is the first. */
bool ds_choose_result_figure(const ds_export *export, const char *name, ds_chosen_figure *figure,
                             ds_error *err);

typedef struct {
    const char *label; /* NULL keeps the chart's */
    bool sets_log, log;
    bool sets_range;
    double from, to; /* one may be NaN */
} ds_axis_style;

/* What a user changes in a chart. NULL and 0 change nothing. */
typedef struct {
    const char *title, *note, *color, *names;
    bool hides_trend;
    size_t bins;
    ds_axis_style level, upright; /* as they are drawn */
    ds_figure_format format;
} ds_chart_style;

bool ds_export_chart(const ds_export *export, ds_chosen_figure *figure, const ds_chart_style *style,
                     const char *path, ds_error *err);

typedef struct {
    const char *filter; /* of its table's rows, or NULL */
    size_t limit;
    const char *root; /* as for ds_tiles_open */
    ds_montage_format format;
} ds_montage_style;

bool ds_export_result_montage(const ds_export *export, ds_chosen_figure *figure,
                              const ds_montage_style *style, const char *path, ds_error *err);

#endif

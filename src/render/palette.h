/* The colours of charts, as 0xRRGGBB, chosen to stay apart for colour-blind readers. */
#ifndef DIMSCOPE_RENDER_PALETTE_H
#define DIMSCOPE_RENDER_PALETTE_H

#include <stdint.h>

#include "chart/plot.h"

enum { DS_BLACK = 0x000000, DS_WHITE = 0xFFFFFF, DS_GREY = 0x999999, DS_DARK_GREY = 0x444444 };

/* With more lines than colours, all are drawn alike and there is no legend. */
bool ds_plot_has_legend(const ds_plot *plot);
/* Which of the DS_DISTINCT_SERIES colours and symbols a series has; DS_DISTINCT_SERIES for the rest. */
size_t ds_series_style(const ds_plot *plot, size_t series);
uint32_t ds_series_color(const ds_plot *plot, size_t series);
/* Dark at 0 and light at 1; grey for NaN. */
uint32_t ds_scale_color(double fraction);
uint32_t ds_mark_color(const ds_plot *plot, const ds_mark *mark);

#endif

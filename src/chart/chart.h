/* A chart is plain data that names columns of a table. chart/plot.h turns the two into marks. */
#ifndef DIMSCOPE_CHART_CHART_H
#define DIMSCOPE_CHART_CHART_H

#include <stdbool.h>
#include <stddef.h>

/* These values are stored. */
typedef enum {
    DS_CHART_HISTOGRAM, /* of x; a text column gives a bar for each value */
    DS_CHART_SCATTER,   /* a point for each row */
    DS_CHART_LINES,     /* the same, joined in order of x */
    DS_CHART_BARS,      /* y for each value of x; rows that share a bar are averaged */
    DS_CHART_BOXES,     /* quartiles of y for each value of x, with Tukey's whiskers and the rows as points */
    DS_CHART_HEAT_MAP,  /* `color`, a number, for each x and y; rows that share a tile are averaged */
    DS_CHART_KINDS,
} ds_chart_kind;

/* A column of text gives an axis of categories, in the order in which they first occur. So does x for bars
 * and boxes, and either axis of a heat map; numbers are then in rising order. */
typedef struct {
    /* A column. The x of a histogram, and the y of a scatter, lines or bars, may be several, as "a,b": each
     * is then a series. */
    const char *columns;
    const char *label; /* default: the column's name */
    double from, to;   /* automatic if they are equal, as is an end that is NaN; category i stands at i */
    bool log;
} ds_chart_axis;

/* A dashed line at one value of y, in a band that reaches `spread` to either side. */
typedef struct {
    bool drawn;
    double at, spread;
} ds_chart_level;

/* Any text may be NULL or "", which mean the same. A row that lacks x or y is left out. */
typedef struct {
    ds_chart_kind kind;
    const char *title;
    const char *note;  /* a line such as "F(3, 60) = 2.54, p = 0.065" */
    const char *where; /* only these rows, as table/query.h has it */
    ds_chart_axis x, y;
    ds_chart_level level; /* not for histograms and heat maps */

    /* The rest name columns. */
    const char *color;      /* text gives series; a number gives a colour scale to points and tiles */
    const char *low, *high; /* the ends of an interval around y, for points, lines and bars */
    const char *weight;     /* histogram: how many each row counts for */
    const char *chosen;     /* points and lines: a row whose number is not 0 is ringed */
    const char *names;      /* points: written beside them, where there is room; boxes: colours the dots */

    size_t bins;   /* histogram: about this many; 0 is automatic */
    bool stacked;  /* bars: series on top of each other, not side by side */
    bool trend;    /* scatter: the least-squares line, with Spearman's rho and n */
    bool diagonal; /* scatter: the line y = x */
} ds_chart;

#endif

/* Each group's rows in two halves, and one half seen on the principal axes of the other's variance within
 * groups, Wc. */
#ifndef DIMSCOPE_METHOD_SPLIT_HALF_H
#define DIMSCOPE_METHOD_SPLIT_HALF_H

#include "math/inference.h"
#include "method/factorization.h"

enum { DS_HALVES = 2, DS_MOST_BANDS = 64 };

typedef struct {
    size_t count;
    double *contrasts;  /* count × axes: Helmert's, which vary as rows do about their true mean */
    uint32_t *group_of; /* per contrast */
    double *means, *sizes;
} ds_half;

/* Neighbouring axes whose variances are within a factor of 2, and are taken as equal. */
typedef struct {
    size_t first, count;
    size_t width; /* the last band also stands for the units beyond the axes */
} ds_band;

/* One half, on the other's axes. */
typedef struct {
    const ds_responses *responses;
    ds_half held;
    size_t band_count;
    ds_band bands[DS_MOST_BANDS];
} ds_half_view;

/* At random, since rows may come in an order that means something. */
bool ds_split_rows(const ds_responses *r, ds_half *halves, ds_arena *arena, ds_error *err);
/* Fills a view that has its responses. For each held contrast, `excess` gets how far the fitted half's
 * variance in its direction is above the mean. */
bool ds_view_half(ds_half_view *v, const ds_half *fitted, const ds_half *held, ds_moments *excess,
                  ds_arena *arena, ds_error *err);

/* The sum of the squares in `count` columns of x, from `first` on. */
double ds_block_squares(const double *x, size_t rows, size_t stride, size_t first, size_t count);

#endif

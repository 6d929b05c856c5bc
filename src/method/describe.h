/* What one embedding says about its own dimensions. W is rows × width, row by row, and not negative.
 * Needs no BLAS. */
#ifndef DIMSCOPE_METHOD_DESCRIBE_H
#define DIMSCOPE_METHOD_DESCRIBE_H

#include <stddef.h>
#include <stdint.h>

#include "dimscope/base/error.h"

/* Categories, or any other labels of the rows. */
typedef struct {
    size_t count;          /* 0: there are none, and of_row is not read */
    const int32_t *of_row; /* below count; negative for an unlabelled row */
} ds_classes;

typedef struct {
    bool dead;       /* all zero */
    double sparsity; /* Hoyer's; NaN if dead */
    double mean, deviation /* over N, not N - 1 */, maximum;
} ds_column_summary;

/* One summary per column. */
void ds_describe_columns(const float *w, size_t rows, size_t width, ds_column_summary *summaries);

/* Either output may be NULL. `means` is classes.count × width, with 0 for a class without rows. `eta2` is
 * each column's share of variance between classes, over the labelled rows: NaN for a constant column, with
 * fewer than two classes, or with one row in each. */
bool ds_describe_classes(const float *w, size_t rows, size_t width, ds_classes classes, float *means,
                         double *eta2, ds_error *err);
/* What η² comes to for random labels, (C - 1)/(N - 1); NaN wherever η² is for every column. */
bool ds_eta2_chance(size_t rows, ds_classes classes, double *chance, ds_error *err);

/* The positions of up to `wanted` positive values, highest first and ties by position; returns how many.
 * Value i is values[i * stride]: a column of W gives its top rows, and one of `means` its top classes. */
size_t ds_top_positions(const float *values, size_t count, size_t stride, size_t wanted, uint32_t *top);
/* The same with at most one row per class or, with fewer classes than `wanted`, the smallest cap that gives
 * that many. Unlabelled rows have no cap. */
bool ds_top_rows_capped(const float *values, size_t rows, size_t stride, ds_classes classes, size_t wanted,
                        uint32_t *top, size_t *found, ds_error *err);
/* The same with a given cap, of values that follow each other. There must be classes. */
bool ds_top_rows_within(const float *values, size_t rows, ds_classes classes, size_t cap, size_t wanted,
                        uint32_t *top, size_t *found, ds_error *err);

#endif

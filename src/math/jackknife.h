/* Scores that carry their own uncertainty.
 *
 * A score is an array: its value, and then its deviations, which say how the value changes when each part of
 * the data is left out. They are scaled so that their squares add up to a variance. Scores of the same data
 * can be added and subtracted entry by entry, so a mean or a difference of models is paired without further
 * work. */
#ifndef DIMSCOPE_MATH_JACKKNIFE_H
#define DIMSCOPE_MATH_JACKKNIFE_H

#include <stdbool.h>
#include <stddef.h>

/* What the deviations stand for: first the units, then the cells.
 *
 * Units are what was sampled, such as images. An observation may belong to several, as a pair of images does,
 * and its own noise is then counted once for each. Cells hold each observation once, and so measure that
 * excess. */
typedef struct {
    size_t units, cells;
    size_t order;      /* how many units an observation belongs to */
    double df;         /* 0 where there are too few units for an interval */
    bool is_bootstrap; /* in place of deviations, the units hold the value in each resample */
} ds_sampling;

/* With fewer units than this, a jackknife says little. */
enum { DS_LEAST_UNITS = 6 };

size_t ds_score_length(const ds_sampling *sampling);
double ds_score_variance(const ds_sampling *sampling, const double *score);
/* sum += weight × score */
void ds_score_add(const ds_sampling *sampling, double *sum, double weight, const double *score);

/* The deviation for one of `count` parts, from the value without it. 0 if that is NaN. */
double ds_jackknife_deviation(double without, double value, size_t count);

typedef struct {
    double value, variance, df;
    double chance;
    double least, most; /* equal for an unbounded value */
    size_t chosen_from; /* it is the highest of so many; 0 or 1 if it was not chosen by its value */
} ds_claim;

typedef struct {
    double low, high, p;
} ds_verdict;

/* A 95% interval and a two-sided p from Student's t, on Fisher's z if the value is bounded, and with
 * Bonferroni's correction if it was chosen. NaN without degrees of freedom. */
ds_verdict ds_judge_claim(ds_claim claim);

/* The sums behind a correlation, from which a part can be taken out again. Keep x and y near 0. */
typedef struct {
    double n, x, y, xx, yy, xy;
} ds_products;

static inline void ds_products_add(ds_products *sums, double x, double y)
{
    sums->n++;
    sums->x += x;
    sums->y += y;
    sums->xx += x * x;
    sums->yy += y * y;
    sums->xy += x * y;
}

/* sums + weight × part */
ds_products ds_products_with(ds_products sums, double weight, ds_products part);
/* Pearson's r; NaN if either side is constant. */
double ds_products_r(ds_products sums);

/* The derivative of r with respect to the x of a point is base + per_x·x + per_y·y. */
typedef struct {
    double base, per_x, per_y;
} ds_slope;

/* All 0 where there is no r. */
ds_slope ds_products_slope(ds_products sums);

#endif

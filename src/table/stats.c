#include "table/stats.h"

#include <math.h>
#include <stdlib.h>

#include "base/order.h"
#include "base/sort.h"

double ds_mean(const double *values, size_t count)
{
    double sum = 0;
    size_t present = 0;
    for (size_t i = 0; i < count; i++) {
        if (!isnan(values[i])) {
            sum += values[i];
            present++;
        }
    }
    return present ? sum / (double)present : NAN;
}

double ds_deviation(const double *values, size_t count)
{
    double mean = ds_mean(values, count), sum = 0;
    size_t present = 0;
    for (size_t i = 0; i < count; i++) {
        if (!isnan(values[i])) {
            sum += (values[i] - mean) * (values[i] - mean);
            present++;
        }
    }
    return present > 1 ? sqrt(sum / (double)(present - 1)) : NAN;
}

static int compare_numbers(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    bool a_missing = isnan(a), b_missing = isnan(b);
    if (a_missing || b_missing)
        return a_missing - b_missing;
    return DS_COMPARE(a, b);
}

size_t ds_sort_numbers(double *values, size_t count)
{
    if (count)
        qsort(values, count, sizeof *values, compare_numbers);
    while (count && isnan(values[count - 1]))
        count--;
    return count;
}

double ds_quantile(const double *sorted, size_t count, double p)
{
    if (!count)
        return NAN;

    double place = fmin(fmax(p, 0), 1) * (double)(count - 1);
    size_t below = (size_t)place;
    if (below + 1 >= count)
        return sorted[count - 1];
    return sorted[below] + (place - (double)below) * (sorted[below + 1] - sorted[below]);
}

/* Ties share the mean of their ranks. */
static void give_ranks(const ds_keyed *sorted, size_t count, double *ranks)
{
    uint64_t missing = ds_number_key(NAN);

    for (size_t first = 0, end; first < count; first = end) {
        end = first + 1;
        while (end < count && sorted[end].key == sorted[first].key)
            end++;

        double rank = sorted[first].key == missing ? NAN : (double)(first + end + 1) / 2;
        for (size_t i = first; i < end; i++)
            ranks[sorted[i].index] = rank;
    }
}

bool ds_ranks(const double *values, size_t count, double *ranks, ds_error *err)
{
    ds_arena arena = {0};
    ds_keyed *items = ds_new(&arena, ds_keyed, count, err);
    if (!items)
        return false;
    for (size_t i = 0; i < count; i++)
        items[i] = (ds_keyed){ds_number_key(values[i]), i};

    bool ok = ds_sort_keyed(items, count, err);
    if (ok)
        give_ranks(items, count, ranks);
    ds_arena_free(&arena);
    return ok;
}

/* Welford's updates, under which a constant column has a sum of squares of exactly 0. */
ds_correlation ds_pearson(const double *x, const double *y, size_t count)
{
    size_t pairs = 0;
    double mean_x = 0, mean_y = 0, xx = 0, yy = 0, xy = 0;
    for (size_t i = 0; i < count; i++) {
        if (isnan(x[i]) || isnan(y[i]))
            continue;
        double dx = x[i] - mean_x, dy = y[i] - mean_y;
        pairs++;
        mean_x += dx / (double)pairs;
        mean_y += dy / (double)pairs;
        xx += dx * (x[i] - mean_x);
        yy += dy * (y[i] - mean_y);
        xy += dx * (y[i] - mean_y);
    }

    double slope = xx > 0 ? xy / xx : NAN;
    double r = xx > 0 && yy > 0 ? fmax(-1, fmin(1, xy / sqrt(xx) / sqrt(yy))) : NAN;
    return (ds_correlation){.count = pairs, .r = r, .slope = slope, .intercept = mean_y - slope * mean_x};
}

bool ds_spearman(const double *x, const double *y, size_t count, ds_correlation *result, ds_error *err)
{
    ds_arena arena = {0};
    double *of_x = ds_new(&arena, double, 2 * count, err);
    if (!of_x)
        return false;

    double *of_y = of_x + count;
    size_t pairs = 0;
    for (size_t i = 0; i < count; i++) {
        if (!isnan(x[i]) && !isnan(y[i])) {
            of_x[pairs] = x[i];
            of_y[pairs] = y[i];
            pairs++;
        }
    }

    bool ok = ds_ranks(of_x, pairs, of_x, err);
    if (ok)
        ok = ds_ranks(of_y, pairs, of_y, err);
    if (ok)
        *result = ds_pearson(of_x, of_y, pairs);
    ds_arena_free(&arena);
    return ok;
}

double ds_round_step(double least)
{
    static const double steps[] = {1, 2, 5};
    double power = pow(10, floor(log10(least)));
    double ratio = least / power * (1 - 1e-9); /* so that rounding does not push 2 up to 5 */

    for (size_t i = 0; i < DS_COUNT(steps); i++)
        if (ratio <= steps[i])
            return power * steps[i];
    return power * 10;
}

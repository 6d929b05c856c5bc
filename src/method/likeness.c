#include "method/likeness.h"

#include <math.h>

#include "table/stats.h"

/* Networks that were trained apart on a few classes can agree on nearly all the variance of the distances,
 * which lies between the classes. Only copies also agree among the nearest pairs: one in twenty. */
enum { NEAR_PAIRS = DS_LIKENESS_PAIRS / 20, FEWEST_PAIRS = 28 };
static const double LEAST_NEAR_CORRELATION = 0.5;

void ds_add_squared_distances(const double *values, size_t rows, size_t columns, double *squared)
{
    size_t pair = 0;

    for (size_t i = 1; i < rows; i++) {
        for (size_t j = 0; j < i; j++) {
            double sum = 0;
            for (size_t k = 0; k < columns; k++) {
                double difference = values[i * columns + k] - values[j * columns + k];
                sum += difference * difference;
            }

            squared[pair++] += sum;
        }
    }
}

void ds_relative_distances(const double *squared, size_t pairs, float *distances)
{
    double sum = 0;
    for (size_t i = 0; i < pairs; i++)
        sum += sqrt(squared[i]);

    for (size_t i = 0; i < pairs; i++)
        distances[i] = sum > 0 ? (float)(sqrt(squared[i]) / sum * (double)pairs) : 0;
}

/* Both have a mean of 1. NaN if either is constant. */
static double correlate_all(const float *a, const float *b, size_t pairs)
{
    double ab = 0, aa = 0, bb = 0;

    for (size_t i = 0; i < pairs; i++) {
        double x = a[i] - 1.0, y = b[i] - 1.0;
        ab += x * y;
        aa += x * x;
        bb += y * y;
    }

    return ab / sqrt(aa * bb);
}

/* Over the pairs that are nearest in `a`. Copies of one image are as near in every model, and say nothing. */
static double correlate_near(const float *a, const float *b, size_t pairs)
{
    double x[DS_LIKENESS_PAIRS], y[DS_LIKENESS_PAIRS];

    for (size_t i = 0; i < pairs; i++)
        x[i] = a[i] > 0 ? a[i] : NAN;

    size_t distinct = ds_sort_numbers(x, pairs);
    if (distinct == 0)
        return NAN;
    double farthest = x[DS_MIN(distinct, (size_t)NEAR_PAIRS) - 1];

    size_t count = 0;
    for (size_t i = 0; i < pairs; i++) {
        if (a[i] > 0 && a[i] <= farthest) {
            x[count] = a[i];
            y[count] = b[i];
            count++;
        }
    }

    return ds_pearson(x, y, count).r;
}

static bool are_equal(const float *a, const float *b, size_t pairs)
{
    const float rounding = 1e-5f;

    for (size_t i = 0; i < pairs; i++) {
        if (fabsf(a[i] - b[i]) > rounding)
            return false;
    }
    return true;
}

bool ds_distances_are_alike(const float *a, const float *b, size_t pairs)
{
    if (pairs < FEWEST_PAIRS || !(correlate_all(a, b, pairs) >= DS_TWINS_FROM))
        return false;

    /* With discrete features, the nearest pairs may all be equally near. */
    if (are_equal(a, b, pairs))
        return true;

    double near = (correlate_near(a, b, pairs) + correlate_near(b, a, pairs)) / 2;
    return near >= LEAST_NEAR_CORRELATION;
}

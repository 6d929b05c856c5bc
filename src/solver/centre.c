#include "solver/centre.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/order.h"

static int by_rising_value(const void *left, const void *right)
{
    return DS_COMPARE(*(const double *)left, *(const double *)right);
}

static double middle_value(double *values, size_t count)
{
    qsort(values, count, sizeof *values, by_rising_value);
    return values[(count - 1) / 2];
}

/* With hypot, since the squares may be out of range. */
static double distance_between(const double *a, const double *b, size_t columns)
{
    double distance = 0;
    for (size_t j = 0; j < columns; j++)
        distance = hypot(distance, a[j] - b[j]);
    return distance;
}

static void describe_probes(ds_bulk *bulk, const double *probes, size_t count, size_t columns)
{
    double values[DS_BULK_PROBES];
    for (size_t j = 0; j < columns; j++) {
        for (size_t i = 0; i < count; i++)
            values[i] = probes[i * columns + j];
        bulk->centre[j] = middle_value(values, count);
    }

    size_t apart = 0;
    for (size_t i = 0; i < count; i++) {
        values[apart] = distance_between(probes + i * columns, bulk->centre, columns);
        if (values[apart] > 0)
            apart++;
    }
    bulk->radius = apart ? middle_value(values, apart) : 0;
}

bool ds_bulk_find(ds_bulk *bulk, const ds_feature_source *features, ds_arena *arena, ds_error *err)
{
    size_t columns = features->columns;
    size_t count = DS_MIN(features->rows, (size_t)DS_BULK_PROBES);

    bulk->centre = ds_new(arena, double, columns, err);
    if (!bulk->centre)
        return false;

    ds_arena scratch = {0};
    double *probes = ds_new(&scratch, double, (count * columns), err);
    bool ok = probes != NULL;
    for (size_t i = 0; ok && i < count; i++) {
        size_t row = (2 * i + 1) * features->rows / (2 * count);
        ok = features->read(features->context, row, 1, probes + i * columns, err);
    }
    if (ok)
        describe_probes(bulk, probes, count, columns);

    ds_arena_free(&scratch);
    return ok;
}

/* What a pass over all rows finds. */
typedef struct {
    const ds_feature_source *features;
    ds_bulk bulk;
    double *means, *lows, *highs;
    struct {
        size_t row, column;
        double value, gap;
    } farthest; /* the cell that is farthest from the bulk's centre */
} survey;

static void survey_row(survey *found, size_t row, const double *values)
{
    double share = 1 / (double)found->features->rows;

    for (size_t j = 0; j < found->features->columns; j++) {
        double value = values[j];
        found->means[j] += value * share;
        found->lows[j] = DS_MIN(found->lows[j], value);
        found->highs[j] = DS_MAX(found->highs[j], value);

        double gap = fabs(value - found->bulk.centre[j]);
        if (gap > found->farthest.gap) {
            found->farthest.row = row;
            found->farthest.column = j;
            found->farthest.value = value;
            found->farthest.gap = gap;
        }
    }
}

static bool survey_rows(survey *found, size_t run, const ds_progress *progress, ds_arena *arena,
                        ds_error *err)
{
    const ds_feature_source *features = found->features;
    size_t columns = features->columns;

    if (!ds_bulk_find(&found->bulk, features, arena, err))
        return false;

    double *values = ds_new(arena, double, (run * columns), err);
    found->lows = ds_arena_copy(arena, found->bulk.centre, columns * sizeof(double), err);
    found->highs = ds_arena_copy(arena, found->bulk.centre, columns * sizeof(double), err);
    if (!values || !found->lows || !found->highs)
        return false;

    for (size_t first = 0; first < features->rows; first += run) {
        size_t count = DS_MIN(run, features->rows - first);
        if (!ds_progress_report(progress, (double)first / (double)features->rows, err, "distances"))
            return false;
        if (!features->read(features->context, first, count, values, err))
            return false;

        for (size_t i = 0; i < count; i++)
            survey_row(found, first + i, values + i * columns);
    }
    return true;
}

/* The means are the best origin, unless a few huge values have dragged them away from the other rows. */
static void choose_origin(double *origin, const survey *found)
{
    const double most_radii = 2;
    size_t columns = found->features->columns;

    /* Whatever the rounding, a constant column must become exactly 0. */
    for (size_t j = 0; j < columns; j++)
        origin[j] = fmin(fmax(found->means[j], found->lows[j]), found->highs[j]);

    if (distance_between(origin, found->bulk.centre, columns) > most_radii * found->bulk.radius)
        memcpy(origin, found->bulk.centre, columns * sizeof *origin);
}

static bool choose_exponent(int *exponent, const survey *found, ds_error *err)
{
    const double narrowest = 1e-290, widest = 1e300;

    double half_range = narrowest;
    for (size_t j = 0; j < found->features->columns; j++)
        half_range = fmax(half_range, found->highs[j] / 2 - found->lows[j] / 2);

    if (found->bulk.radius > 0 && ldexp(half_range, -DS_MOST_EXPONENT_GAP) > found->bulk.radius)
        return ds_fail(
            err,
            "row %zu, column %zu of the features (counting from 0) is %g, which dwarfs the distances "
            "between the other rows; if it marks a missing value, replace it",
            found->farthest.row, found->farthest.column, found->farthest.value);
    if (half_range > widest)
        return ds_fail(err, "the features are too large to measure distances between; rescale them");

    (void)frexp(half_range, exponent);
    *exponent -= DS_WIDEST_EXPONENT;
    return true;
}

bool ds_feature_frame_find(ds_feature_frame *frame, const ds_feature_source *features, size_t run,
                           const ds_progress *progress, ds_arena *arena, ds_error *err)
{
    frame->origin = ds_new(arena, double, features->columns, err);
    if (!frame->origin)
        return false;

    ds_arena scratch = {0};
    survey found = {.features = features, .means = frame->origin};
    bool ok = survey_rows(&found, run, progress, &scratch, err);
    if (ok) {
        choose_origin(frame->origin, &found);
        ok = choose_exponent(&frame->exponent, &found, err);
    }

    ds_arena_free(&scratch);
    return ok;
}

float ds_feature_frame_apply(const ds_feature_frame *frame, size_t columns, const double *row, float *out)
{
    double scale = ldexp(1, -frame->exponent);
    double squares = 0;

    for (size_t j = 0; j < columns; j++) {
        out[j] = (float)((row[j] - frame->origin[j]) * scale);
        squares += (double)out[j] * out[j];
    }
    return (float)squares;
}

/* Places on an axis, and its ticks. */
#include "chart/plot.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

#include "table/stats.h"

/* A bar on a log axis starts at 0, which is to be far below the axis but finite. */
static double forward(const ds_axis *axis, double value)
{
    return axis->log ? log10(fmax(value, DBL_MIN)) : value;
}

double ds_axis_fraction(const ds_axis *axis, double value)
{
    double from = forward(axis, axis->from);
    double fraction = (forward(axis, value) - from) / (forward(axis, axis->to) - from);
    return axis->reversed ? 1 - fraction : fraction;
}

double ds_axis_value(const ds_axis *axis, double fraction)
{
    if (axis->reversed)
        fraction = 1 - fraction;
    double value = forward(axis, axis->from) * (1 - fraction) + forward(axis, axis->to) * fraction;
    return axis->log ? pow(10, value) : value;
}

size_t ds_axis_categories_shown(const ds_axis *axis, size_t *end)
{
    *end = (size_t)fmax(0, fmin(floor(axis->to) + 1, (double)axis->category_count));
    return (size_t)fmin(fmax(ceil(axis->from), 0), (double)*end);
}

/* `step` is the finest difference to show, and `largest` the greatest magnitude among its neighbours. */
static void add_tick(ds_ticks *ticks, double value, double step, double largest)
{
    if (ticks->count == DS_MAX_TICKS)
        return;
    ds_short_text *label = &ticks->labels[ticks->count];
    int decimals = (int)fmax(0, -floor(log10(step) + 1e-9));
    if (value == 0)
        snprintf(label->text, sizeof label->text, "0");
    else if (largest >= 1e12 || largest < 1e-4)
        snprintf(label->text, sizeof label->text, "%.12g", value);
    else if (largest >= 1e9 && step >= 1e8)
        snprintf(label->text, sizeof label->text, "%gG", value / 1e9);
    else if (largest >= 1e6 && step >= 1e5)
        snprintf(label->text, sizeof label->text, "%gM", value / 1e6);
    else if (largest >= 1e5 && step >= 1e3)
        snprintf(label->text, sizeof label->text, "%.0fk", value / 1e3);
    else
        snprintf(label->text, sizeof label->text, "%.*f", decimals, value);
    ticks->at[ticks->count++] = value;
}

static double first_multiple(const ds_axis *axis, double step)
{
    return ceil(axis->from / step - 1e-9);
}

static double multiples(const ds_axis *axis, double step)
{
    return floor(axis->to / step + 1e-9) - first_multiple(axis, step) + 1;
}

static void linear_ticks(const ds_axis *axis, size_t most, ds_ticks *ticks)
{
    double step = ds_round_step(fmax((axis->to - axis->from) / (double)(most + 1), axis->whole));
    double coarser = ds_round_step(1.5 * step);
    if (multiples(axis, step) > (double)most && multiples(axis, coarser) >= 2)
        step = coarser;
    double largest = fmax(fabs(axis->from), fabs(axis->to));
    int count = (int)fmin(multiples(axis, step), DS_MAX_TICKS);
    for (int i = 0; i < count; i++)
        add_tick(ticks, (first_multiple(axis, step) + i) * step, step, largest);
}

static void log_ticks(const ds_axis *axis, size_t most, ds_ticks *ticks)
{
    static const double within[] = {1, 2, 5};
    double decades = log10(axis->to) - log10(axis->from);
    size_t per_decade = 3 * decades <= (double)most ? DS_COUNT(within) : 1;
    int stride = (int)fmax(1, ceil(decades / (double)most));
    for (int power = (int)floor(log10(axis->from)); power <= (int)ceil(log10(axis->to)); power++) {
        for (size_t i = 0; i < per_decade && power % stride == 0; i++) {
            double value = within[i] * pow(10, power);
            if (value >= axis->from * (1 - 1e-9) && value <= axis->to * (1 + 1e-9))
                add_tick(ticks, value, value, value);
        }
    }
}

void ds_axis_ticks(const ds_axis *axis, size_t most, ds_ticks *ticks)
{
    most = DS_MIN(DS_MAX(most, 3), DS_MAX_TICKS - 2);
    ticks->count = 0;
    if (axis->log)
        log_ticks(axis, most, ticks);
    for (; ticks->count < 2 && most < DS_MAX_TICKS; most++) {
        ticks->count = 0;
        linear_ticks(axis, most, ticks);
    }
}

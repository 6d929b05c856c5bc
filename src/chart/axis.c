/* Places on an axis, and its ticks. */
#include "chart/plot.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

#include "table/stats.h"

/* A value that misses a round one by no more than this is taken for it. */
static const double ROUNDING = 1e-9;
/* Beyond these, labels are written with an exponent. */
static const double LARGEST_PLAIN = 1e12, SMALLEST_PLAIN = 1e-4;

enum { FEWEST_TICKS = 2 };

/* A bar on a log axis starts at 0, which is to be far below the axis but finite. */
static double to_linear(const ds_axis *axis, double value)
{
    return axis->log ? log10(fmax(value, DBL_MIN)) : value;
}

double ds_axis_fraction(const ds_axis *axis, double value)
{
    double from = to_linear(axis, axis->from);
    double to = to_linear(axis, axis->to);
    double fraction = (to_linear(axis, value) - from) / (to - from);
    return axis->reversed ? 1 - fraction : fraction;
}

double ds_axis_value(const ds_axis *axis, double fraction)
{
    if (axis->reversed)
        fraction = 1 - fraction;

    double value = to_linear(axis, axis->from) * (1 - fraction) + to_linear(axis, axis->to) * fraction;
    return axis->log ? pow(10, value) : value;
}

size_t ds_axis_categories_shown(const ds_axis *axis, size_t *end)
{
    double after_last = fmin(floor(axis->to) + 1, (double)axis->category_count);
    *end = (size_t)fmax(0, after_last);

    double first = fmax(ceil(axis->from), 0);
    return (size_t)fmin(first, (double)*end);
}

/* `step` is the finest difference to show, and `largest` the greatest magnitude among its neighbours. */
static ds_short_text tick_label(double value, double step, double largest)
{
    ds_short_text label;
    int decimals = (int)fmax(0, -floor(log10(step) + ROUNDING));

    if (value == 0)
        snprintf(label.text, sizeof label.text, "0");
    else if (largest >= LARGEST_PLAIN || largest < SMALLEST_PLAIN)
        snprintf(label.text, sizeof label.text, "%.12g", value);
    else if (largest >= 1e9 && step >= 1e8)
        snprintf(label.text, sizeof label.text, "%gG", value / 1e9);
    else if (largest >= 1e6 && step >= 1e5)
        snprintf(label.text, sizeof label.text, "%gM", value / 1e6);
    else if (largest >= 1e5 && step >= 1e3)
        snprintf(label.text, sizeof label.text, "%.0fk", value / 1e3);
    else
        snprintf(label.text, sizeof label.text, "%.*f", decimals, value);
    return label;
}

static void add_tick(ds_ticks *ticks, double value, double step, double largest)
{
    if (ticks->count == DS_MAX_TICKS)
        return;

    ticks->at[ticks->count] = value;
    ticks->labels[ticks->count] = tick_label(value, step, largest);
    ticks->count++;
}

static double first_multiple(const ds_axis *axis, double step)
{
    return ceil(axis->from / step - ROUNDING);
}

static double count_multiples(const ds_axis *axis, double step)
{
    return floor(axis->to / step + ROUNDING) - first_multiple(axis, step) + 1;
}

static double choose_step(const ds_axis *axis, size_t most)
{
    double finest = axis->whole ? 1 : 0;
    double step = ds_round_step(fmax((axis->to - axis->from) / (double)(most + 1), finest));
    if (count_multiples(axis, step) <= (double)most)
        return step;

    double next_round_step = ds_round_step(1.5 * step);
    return count_multiples(axis, next_round_step) >= FEWEST_TICKS ? next_round_step : step;
}

static void linear_ticks(const ds_axis *axis, size_t most, ds_ticks *ticks)
{
    double step = choose_step(axis, most);
    double largest = fmax(fabs(axis->from), fabs(axis->to));
    int count = (int)fmin(count_multiples(axis, step), DS_MAX_TICKS);

    for (int i = 0; i < count; i++)
        add_tick(ticks, (first_multiple(axis, step) + i) * step, step, largest);
}

/* At 1, 2 and 5 in each decade if there is room, or else at every so many powers of ten. */
static void log_ticks(const ds_axis *axis, size_t most, ds_ticks *ticks)
{
    static const double within[] = {1, 2, 5};
    double decades = log10(axis->to) - log10(axis->from);
    size_t per_decade = 3 * decades <= (double)most ? DS_COUNT(within) : 1;
    int stride = (int)fmax(1, ceil(decades / (double)most));

    for (int power = (int)floor(log10(axis->from)); power <= (int)ceil(log10(axis->to)); power++) {
        if (power % stride != 0)
            continue;

        for (size_t i = 0; i < per_decade; i++) {
            double value = within[i] * pow(10, power);
            if (value >= axis->from * (1 - ROUNDING) && value <= axis->to * (1 + ROUNDING))
                add_tick(ticks, value, value, value);
        }
    }
}

void ds_axis_ticks(const ds_axis *axis, size_t most, ds_ticks *ticks)
{
    most = DS_MIN(DS_MAX(most, FEWEST_TICKS + 1), DS_MAX_TICKS - 2);
    ticks->count = 0;
    if (axis->log)
        log_ticks(axis, most, ticks);

    /* A short log axis gets linear ticks too. */
    for (; ticks->count < FEWEST_TICKS && most < DS_MAX_TICKS; most++) {
        ticks->count = 0;
        linear_ticks(axis, most, ticks);
    }
}

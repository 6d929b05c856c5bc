/* The bins of a histogram. */
#include "chart/plot_build.h"

#include <math.h>
#include <stdint.h>

#include "base/small.h"
#include "table/stats.h"

enum { LEAST_BINS = 10, USUAL_BINS = 60, MOST_BINS = 1000 };

/* A value that misses an edge by no more than this share of a bin is on it. */
static const double ROUNDING = 1e-9;
/* Steps between values that are less than this share of a bin are noise. */
static const double FINEST_GAP = 1e-6;
static const double AS_GOOD_AS_ZERO = 1e-100;

static const ds_plot_bins NO_VALUES = {.width = 1, .count = 1};

static double bins_wanted(const ds_plot_build *build, size_t value_count)
{
    if (build->chart->bins)
        return (double)DS_MIN(build->chart->bins, MOST_BINS);
    if (build->weight != DS_NONE)
        return USUAL_BINS;

    double per_series = (double)value_count / (double)build->plot->series_count;
    return fmin(fmax(2 * sqrt(per_series), LEAST_BINS), USUAL_BINS);
}

/* Never 0, even if all values are the same. */
static double length_to_cover(double least, double most)
{
    double size = fmax(fabs(least), fabs(most));
    if (most - least > fmax(ROUNDING * size, AS_GOOD_AS_ZERO))
        return most - least;
    return size > AS_GOOD_AS_ZERO ? size : 1;
}

/* The least step between different values of x. */
static double least_gap(ds_plot_build *build)
{
    ds_plot_sort_samples(build);

    double gap = INFINITY;
    for (size_t i = 1; i < build->sample_count; i++) {
        double step = build->samples[i].x - build->samples[i - 1].x;
        if (step > 0)
            gap = fmin(gap, step);
    }
    return gap;
}

static ds_plot_bins choose_edges(ds_plot_build *build, size_t value_count, double least, double most)
{
    const ds_axis *axis = &build->plot->x;
    double width = length_to_cover(least, most) / bins_wanted(build, value_count);

    /* Values that were binned already, or are whole, would alias with bins of any other width. */
    if (!axis->log && build->weight != DS_NONE) {
        double gap = least_gap(build);
        if (isfinite(gap) && gap > FINEST_GAP * width)
            return (ds_plot_bins){least - gap / 2, ceil(width / gap - FINEST_GAP) * gap};
    }
    if (!axis->log && axis->whole && width <= 1)
        return (ds_plot_bins){least - 0.5, 1};

    width = ds_round_step(width);
    return (ds_plot_bins){floor(least / width + ROUNDING) * width, width};
}

/* The last bin includes its upper edge. */
static ds_plot_bins choose_bins(ds_plot_build *build, size_t value_count, double least, double most)
{
    ds_plot_bins bins = choose_edges(build, value_count, least, most);
    bins.count = (size_t)fmax(1, ceil((most - bins.origin) / bins.width - ROUNDING));
    return bins;
}

static size_t bin_of(ds_plot_bins bins, double value)
{
    double place = (value - bins.origin) / bins.width + ROUNDING;
    size_t bin = place > 0 ? (size_t)(int64_t)place : 0;
    return DS_MIN(bin, bins.count - 1);
}

static double in_units_of_bins(const ds_axis *axis, double value)
{
    return axis->log ? log10(value) : value;
}

/* Also takes each x to the units of the bins. */
static void keep_samples_in_range(ds_plot_build *build)
{
    double from, to;
    ds_chart_axis_ends(&build->chart->x, &from, &to);

    size_t kept = 0;
    for (size_t i = 0; i < build->sample_count; i++) {
        ds_sample sample = build->samples[i];
        if (sample.x < from || sample.x > to)
            continue;

        sample.x = in_units_of_bins(&build->plot->x, sample.x);
        build->samples[kept++] = sample;
    }
    build->sample_count = kept;
}

ds_plot_bins ds_plot_bin_samples(ds_plot_build *build)
{
    keep_samples_in_range(build);
    if (build->sample_count == 0)
        return NO_VALUES;

    double least = INFINITY;
    double most = -INFINITY;
    for (size_t i = 0; i < build->sample_count; i++) {
        least = fmin(least, build->samples[i].x);
        most = fmax(most, build->samples[i].x);
    }

    ds_plot_bins bins = choose_bins(build, build->sample_count, least, most);
    for (size_t i = 0; i < build->sample_count; i++)
        build->samples[i].x = (double)bin_of(bins, build->samples[i].x);
    return bins;
}

/* Gives the least and the greatest value that is kept. */
static void keep_rows_in_range(ds_plot_build *build, double *least, double *most)
{
    const ds_axis axis = build->plot->x;
    const ds_cell *cells = build->plot->table->cells[build->counted];
    double from, to;
    ds_chart_axis_ends(&build->chart->x, &from, &to);

    ds_selection all = build->rows;
    size_t kept = 0;
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < all.count; i++) {
        double value = cells[all.rows[i]].number;
        if (!ds_plot_fits_axis(&axis, value)) {
            build->unplaced += !isnan(value);
            continue;
        }
        if (value < from || value > to)
            continue;

        all.rows[kept++] = all.rows[i];
        low = DS_MIN(low, value);
        high = DS_MAX(high, value);
    }

    build->rows.count = kept;
    *least = in_units_of_bins(&axis, low);
    *most = in_units_of_bins(&axis, high);
}

/* `bin_of_row` counts from 1, and has 0 for a row that is left out. */
static void order_by_bin(ds_plot_build *build, const uint16_t *bin_of_row, const size_t *sizes,
                         size_t bin_count)
{
    size_t **next = ds_few(&build->scratch, size_t *, bin_count);
    next[0] = build->rows.rows;
    for (size_t bin = 1; bin < bin_count; bin++)
        next[bin] = next[bin - 1] + sizes[bin - 1];

    size_t row_count = build->plot->table->row_count;
    for (size_t row = 0; row < row_count; row++) {
        if (bin_of_row[row])
            *next[bin_of_row[row] - 1]++ = row;
    }
}

const size_t *ds_plot_bin_rows(ds_plot_build *build, ds_plot_bins *bins, ds_error *err)
{
    _Static_assert(2 * MOST_BINS < UINT16_MAX, "a bin's number fits, also after the edges are rounded");
    const ds_plot *plot = build->plot;
    uint16_t *bin_of_row = ds_new(&build->scratch, uint16_t, plot->table->row_count, err);
    if (!bin_of_row)
        return NULL;

    double least, most;
    keep_rows_in_range(build, &least, &most);
    ds_selection rows = build->rows;
    ds_plot_bins chosen = rows.count ? choose_bins(build, rows.count, least, most) : NO_VALUES;

    const ds_cell *cells = plot->table->cells[build->counted];
    size_t *sizes = ds_few(&build->scratch, size_t, chosen.count);
    for (size_t i = 0; i < rows.count; i++) {
        size_t bin = bin_of(chosen, in_units_of_bins(&plot->x, cells[rows.rows[i]].number));
        bin_of_row[rows.rows[i]] = (uint16_t)(bin + 1);
        sizes[bin]++;
    }

    order_by_bin(build, bin_of_row, sizes, chosen.count);
    *bins = chosen;
    return sizes;
}

static double value_at(const ds_axis *axis, ds_plot_bins bins, double bin)
{
    double value = bins.origin + bin * bins.width;
    if (axis->log)
        return pow(10, value);
    return fabs(value) < ROUNDING * bins.width ? 0 : value;
}

void ds_plot_place_bin(const ds_axis *axis, ds_plot_bins bins, ds_mark *mark)
{
    double bin = mark->x;
    mark->extent.x0 = value_at(axis, bins, bin);
    mark->x = value_at(axis, bins, bin + 0.5);
    mark->extent.x1 = value_at(axis, bins, bin + 1);
}

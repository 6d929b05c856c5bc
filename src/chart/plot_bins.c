/* The bins of a histogram. */
#include "chart/plot_build.h"

#include <math.h>

#include "table/stats.h"

enum { LEAST_BINS = 10, USUAL_BINS = 60, MOST_BINS = 1000 };

/* A value that misses an edge by no more than this share of a bin is on it. */
static const double ROUNDING = 1e-9;
/* Steps between values that are less than this share of a bin are noise. */
static const double FINEST_GAP = 1e-6;
static const double AS_GOOD_AS_ZERO = 1e-100;

static double bins_wanted(const ds_plot_build *build)
{
    if (build->chart->bins)
        return (double)DS_MIN(build->chart->bins, MOST_BINS);
    if (build->weight != DS_NONE)
        return USUAL_BINS;

    double per_series = (double)build->sample_count / (double)build->plot->series_count;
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

static ds_plot_bins choose_bins(ds_plot_build *build, double least, double most)
{
    const ds_axis *axis = &build->plot->x;
    double width = length_to_cover(least, most) / bins_wanted(build);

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

        if (build->plot->x.log)
            sample.x = log10(sample.x);
        build->samples[kept++] = sample;
    }
    build->sample_count = kept;
}

ds_plot_bins ds_plot_bin_samples(ds_plot_build *build)
{
    keep_samples_in_range(build);
    if (build->sample_count == 0)
        return (ds_plot_bins){0, 1};

    double least = INFINITY;
    double most = -INFINITY;
    for (size_t i = 0; i < build->sample_count; i++) {
        least = fmin(least, build->samples[i].x);
        most = fmax(most, build->samples[i].x);
    }
    ds_plot_bins bins = choose_bins(build, least, most);

    /* The last bin includes its upper edge. */
    double last = fmax(0, ceil((most - bins.origin) / bins.width - ROUNDING) - 1);
    for (size_t i = 0; i < build->sample_count; i++) {
        double bin = floor((build->samples[i].x - bins.origin) / bins.width + ROUNDING);
        build->samples[i].x = fmin(fmax(bin, 0), last);
    }
    return bins;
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

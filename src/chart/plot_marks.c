/* From samples to marks: points, bins, bars, boxes and tiles. */
#include "chart/plot_build.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/order.h"
#include "base/random.h"
#include "table/stats.h"

enum { LEAST_BINS = 10, USUAL_BINS = 60, MOST_BINS = 1000, MOST_EVEN_DOTS = 200 };
/* Of the room that a category has. */
static const double BAR_WIDTH = 0.8, BOX_WIDTH = 0.6;

/* Bin i starts at origin + i × width, in log10 units on a log axis. */
typedef struct {
    double origin, width;
} binning;

static int by_place(const void *first, const void *second)
{
    const ds_sample *a = first, *b = second;
    if (a->series != b->series)
        return DS_COMPARE(a->series, b->series);
    if (a->x != b->x)
        return DS_COMPARE(a->x, b->x);
    if (a->y != b->y)
        return DS_COMPARE(a->y, b->y);
    return DS_COMPARE(a->row, b->row);
}

static void sort_samples(ds_plot_build *build)
{
    qsort(build->samples, build->sample_count, sizeof *build->samples, by_place);
}

/* The least step between different values of x. */
static double least_gap(ds_plot_build *build)
{
    double gap = INFINITY;
    sort_samples(build);
    for (size_t i = 1; i < build->sample_count; i++) {
        if (build->samples[i].x > build->samples[i - 1].x)
            gap = fmin(gap, build->samples[i].x - build->samples[i - 1].x);
    }
    return gap;
}

static binning choose_bins(ds_plot_build *build, double least, double most)
{
    const ds_axis *axis = &build->plot->x;
    double wanted = build->chart->bins ? (double)DS_MIN(build->chart->bins, MOST_BINS)
                    : build->weight != DS_NONE
                        ? USUAL_BINS
                        : fmin(fmax(2 * sqrt((double)build->sample_count / (double)build->plot->series_count),
                                    LEAST_BINS),
                               USUAL_BINS);
    double size = fmax(fabs(least), fabs(most));
    double width = (most - least > fmax(1e-9 * size, 1e-100) ? most - least
                    : size > 1e-100                          ? size
                                                             : 1) /
                   wanted;
    /* Values that were binned already, or are whole, would alias with bins of any other width. */
    double gap = axis->log ? INFINITY : build->weight != DS_NONE ? least_gap(build) : INFINITY;
    if (isfinite(gap) && gap > 1e-6 * width)
        return (binning){least - gap / 2, ceil(width / gap - 1e-6) * gap};
    if (axis->whole && !axis->log && width <= 1)
        return (binning){least - 0.5, 1};
    width = ds_round_step(width);
    return (binning){floor(least / width + 1e-9) * width, width};
}

/* Keeps the samples within the chart's range, and replaces each x with the number of its bin. */
static binning bin_samples(ds_plot_build *build)
{
    double from, to, least = INFINITY, most = -INFINITY;
    ds_chart_axis_ends(&build->chart->x, &from, &to);
    size_t kept = 0;
    for (size_t i = 0; i < build->sample_count; i++) {
        ds_sample sample = build->samples[i];
        if (sample.x < from || sample.x > to)
            continue;
        sample.x = build->plot->x.log ? log10(sample.x) : sample.x;
        least = fmin(least, sample.x);
        most = fmax(most, sample.x);
        build->samples[kept++] = sample;
    }
    build->sample_count = kept;
    if (!kept)
        return (binning){0, 1};
    binning bins = choose_bins(build, least, most);
    /* The last bin includes its upper edge. */
    double last = fmax(0, ceil((most - bins.origin) / bins.width - 1e-9) - 1);
    for (size_t i = 0; i < kept; i++)
        build->samples[i].x =
            fmin(fmax(floor((build->samples[i].x - bins.origin) / bins.width + 1e-9), 0), last);
    return bins;
}

static ds_mark point_mark(const ds_plot_build *build, const ds_sample *sample, size_t *row)
{
    const ds_table *table = build->plot->table;
    double chosen = ds_table_number(table, sample->row, build->chosen);
    return (ds_mark){.x = sample->x,
                     .y = sample->y,
                     .extent = {sample->x, sample->x, sample->y, sample->y},
                     .low = ds_table_number(table, sample->row, build->low),
                     .high = ds_table_number(table, sample->row, build->high),
                     .value = sample->shade,
                     .series = sample->series,
                     .chosen = !isnan(chosen) && chosen != 0,
                     .name = ds_table_text(table, sample->row, build->names),
                     .rows = {row, 1}};
}

static void set_length(ds_mark *mark, double length)
{
    mark->y = mark->value = length;
    mark->extent.y0 = fmin(length, 0);
    mark->extent.y1 = fmax(length, 0);
}

static void make_bin(const ds_plot_build *build, binning bins, ds_mark *mark)
{
    double count = 0;
    for (size_t i = 0; i < mark->rows.count; i++)
        count += build->weight == DS_NONE
                     ? 1
                     : fmax(0, ds_table_number(build->plot->table, mark->rows.rows[i], build->weight));
    set_length(mark, count);
    if (build->plot->x.categories)
        return;
    double edges[3];
    for (int i = 0; i < 3; i++) {
        edges[i] = bins.origin + (mark->x + i / 2.0) * bins.width;
        edges[i] = build->plot->x.log ? pow(10, edges[i]) : fabs(edges[i]) < 1e-9 * bins.width ? 0 : edges[i];
    }
    mark->extent.x0 = edges[0];
    mark->x = edges[1];
    mark->extent.x1 = edges[2];
}

static void make_box(const double *sorted, size_t count, ds_mark *mark)
{
    mark->name = ""; /* the names are those of its dots */
    mark->y = mark->value = ds_quantile(sorted, count, 0.5);
    mark->low = mark->extent.y0 = ds_quantile(sorted, count, 0.25);
    mark->high = mark->extent.y1 = ds_quantile(sorted, count, 0.75);
    double reach = 1.5 * (mark->extent.y1 - mark->extent.y0);
    for (size_t i = 0; i < count; i++) {
        if (sorted[i] >= mark->extent.y0 - reach && sorted[i] <= mark->extent.y1 + reach) {
            mark->low = fmin(mark->low, sorted[i]);
            mark->high = fmax(mark->high, sorted[i]);
        }
    }
}

/* `values` are the y of the mark's samples or, for a tile, their shades. */
static void summarise(const ds_plot_build *build, binning bins, const double *values, ds_mark *mark)
{
    size_t count = mark->rows.count;
    if (count > 1 || build->plot->kind != DS_CHART_BARS)
        mark->low = mark->high = NAN;
    if (build->plot->kind == DS_CHART_HISTOGRAM) {
        make_bin(build, bins, mark);
    } else if (build->plot->kind == DS_CHART_BARS) {
        set_length(mark, ds_mean(values, count));
    } else if (build->plot->kind == DS_CHART_BOXES) {
        make_box(values, count, mark);
    } else {
        bool counts = build->plot->scale.whole;
        mark->value = counts ? (double)count : ds_mean(values, count);
        mark->extent = (ds_extent){mark->x - 0.5, mark->x + 0.5, mark->y - 0.5, mark->y + 0.5};
    }
}

/* Series stand side by side, unless they are stacked or no category has more than one. */
static bool share_out_width(ds_plot_build *build, ds_error *err)
{
    ds_plot *plot = build->plot;
    bool *taken = ds_new(&build->scratch, bool, plot->x.category_count, err);
    if (!taken)
        return false;
    bool shared = false, is_boxes = plot->kind == DS_CHART_BOXES;
    for (size_t i = 0; i < plot->mark_count; i++) {
        shared |= taken[(size_t)plot->marks[i].x];
        taken[(size_t)plot->marks[i].x] = true;
    }
    shared &= is_boxes || !build->chart->stacked;
    double slot = shared ? BAR_WIDTH / (double)plot->series_count : is_boxes ? BOX_WIDTH : BAR_WIDTH;
    double half = slot * (shared && is_boxes ? 0.4 : 0.5);
    for (size_t i = 0; i < plot->mark_count; i++) {
        ds_mark *mark = &plot->marks[i];
        if (shared)
            mark->x += slot * ((double)mark->series + 0.5) - BAR_WIDTH / 2;
        mark->extent.x0 = mark->x - half;
        mark->extent.x1 = mark->x + half;
    }
    return true;
}

/* Positive bars pile upwards from 0, and negative ones downwards. */
static bool stack(ds_plot_build *build, const size_t *places, size_t place_count, ds_error *err)
{
    double *reached = ds_new(&build->scratch, double, 2 * place_count, err);
    for (size_t i = 0; reached && i < build->plot->mark_count; i++) {
        ds_mark *mark = &build->plot->marks[i];
        double *base = &reached[2 * places[i] + (mark->value < 0)];
        double *shifted[] = {&mark->y, &mark->extent.y0, &mark->extent.y1, &mark->low, &mark->high};
        for (size_t j = 0; j < DS_COUNT(shifted); j++)
            *shifted[j] += *base;
        *base += mark->value;
    }
    return reached;
}

/* The first names in a box get a colour each, and further ones share those. */
static void tint_dots(ds_mark *dots, size_t count)
{
    const char *names[DS_DISTINCT_SERIES];
    size_t known = 0;
    for (ds_mark *dot = dots; count--; dot++) {
        size_t tint = 0;
        while (tint < known && strcmp(names[tint], dot->name) != 0)
            tint++;
        if (tint == known && known < DS_DISTINCT_SERIES)
            names[known++] = dot->name;
        dot->series = tint < known ? tint : ds_hash_text(0, dot->name) % DS_DISTINCT_SERIES;
    }
}

/* Steps of the golden ratio spread a few points evenly across their box, but would weave many into a pattern.
 */
static bool scatter_dots(ds_plot_build *build, ds_error *err)
{
    ds_plot *plot = build->plot;
    ds_random random = ds_random_start(0, 0);
    plot->tinted = build->names != DS_NONE && plot->series_count == 1;
    plot->dots = ds_new(build->arena, ds_mark, build->sample_count, err);
    for (size_t i = 0; plot->dots && i < plot->mark_count; i++) {
        const ds_mark *box = &plot->marks[i];
        for (size_t j = 0; j < box->rows.count; j++) {
            ds_sample sample = build->samples[plot->dot_count];
            double offset = box->rows.count > MOST_EVEN_DOTS ? ds_random_uniform(&random) - 0.5
                                                             : fmod(0.5 + 0.6180339887 * (double)j, 1) - 0.5;
            sample.x = box->x + 0.7 * offset * (box->extent.x1 - box->extent.x0);
            plot->dots[plot->dot_count++] = point_mark(build, &sample, &box->rows.rows[j]);
        }
        if (plot->tinted)
            tint_dots(plot->dots + plot->dot_count - box->rows.count, box->rows.count);
    }
    return plot->dots;
}

static bool share_a_mark(const ds_plot *plot, const ds_sample *a, const ds_sample *b)
{
    return a->series == b->series && a->x == b->x && (plot->kind != DS_CHART_HEAT_MAP || a->y == b->y);
}

bool ds_plot_make_marks(ds_plot_build *build, ds_error *err)
{
    ds_plot *plot = build->plot;
    bool is_points = ds_plot_has_points(plot);
    bool is_map = plot->kind == DS_CHART_HEAT_MAP;
    binning bins =
        plot->kind == DS_CHART_HISTOGRAM && !plot->x.categories ? bin_samples(build) : (binning){0};
    sort_samples(build);
    const ds_sample *samples = build->samples;
    size_t count = build->sample_count, place_count = 0;
    size_t *rows = ds_new(build->arena, size_t, count, err);
    size_t *places = ds_new(&build->scratch, size_t, count, err);
    double *values = ds_new(&build->scratch, double, count, err);
    plot->marks = ds_new(build->arena, ds_mark, count, err);
    if (!rows || !places || !values || !plot->marks)
        return false;
    for (size_t i = 0; i < count; i++) {
        rows[i] = samples[i].row;
        values[i] = is_map ? samples[i].shade : samples[i].y;
    }
    for (size_t first = 0, end; first < count; first = end) {
        ds_mark *mark = &plot->marks[plot->mark_count];
        *mark = point_mark(build, &samples[first], &rows[first]);
        for (end = first + 1;
             !is_points && end < count && share_a_mark(plot, &samples[first], &samples[end]);)
            end++;
        if (!is_points) {
            mark->rows.count = end - first;
            places[plot->mark_count] = (size_t)mark->x;
            place_count = DS_MAX(place_count, places[plot->mark_count] + 1);
            summarise(build, bins, &values[first], mark);
        }
        plot->mark_count++;
    }
    if (is_points || is_map)
        return true;
    if (plot->x.categories && !share_out_width(build, err))
        return false;
    if (plot->kind == DS_CHART_BOXES)
        return scatter_dots(build, err);
    return !build->chart->stacked || stack(build, places, place_count, err);
}

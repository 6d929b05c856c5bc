/* From samples to marks: points, bins, bars, boxes and tiles. */
#include "chart/plot_build.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "base/random.h"
#include "table/stats.h"

enum { MOST_EVEN_DOTS = 200 };

/* Of the room that a category has. */
static const double BAR_WIDTH = 0.8, BOX_WIDTH = 0.6;
/* Of its slot, what a box among others takes; and of a box, what its dots take. */
static const double BOX_SHARE = 0.8, DOTS_SHARE = 0.7;
/* Tukey's: whiskers reach this many box heights beyond the quartiles. */
static const double WHISKER_REACH = 1.5;
static const double GOLDEN_STEP = 0.6180339887;

static ds_mark point_mark(const ds_plot_build *build, const ds_sample *sample, size_t *row)
{
    const ds_table *table = build->plot->table;
    double chosen = ds_table_number(table, sample->row, build->chosen);

    return (ds_mark){
        .x = sample->x,
        .y = sample->y,
        .extent = {sample->x, sample->x, sample->y, sample->y},
        .low = ds_table_number(table, sample->row, build->low),
        .high = ds_table_number(table, sample->row, build->high),
        .value = sample->shade,
        .series = sample->series,
        .chosen = !isnan(chosen) && chosen != 0,
        .name = ds_table_text(table, sample->row, build->names),
        .rows = {row, 1},
    };
}

static void set_length(ds_mark *mark, double length)
{
    mark->y = length;
    mark->value = length;
    mark->extent.y0 = fmin(length, 0);
    mark->extent.y1 = fmax(length, 0);
}

static double total_weight(const ds_plot_build *build, ds_selection rows)
{
    if (build->weight == DS_NONE)
        return (double)rows.count;

    double total = 0;
    for (size_t i = 0; i < rows.count; i++)
        total += fmax(0, ds_table_number(build->plot->table, rows.rows[i], build->weight));
    return total;
}

static void make_box(const double *sorted, size_t count, ds_mark *mark)
{
    double lower = ds_quantile(sorted, count, 0.25);
    double upper = ds_quantile(sorted, count, 0.75);
    mark->y = ds_quantile(sorted, count, 0.5);
    mark->value = mark->y;
    mark->extent.y0 = lower;
    mark->extent.y1 = upper;
    mark->name = ""; /* the names are those of its dots */

    double reach = WHISKER_REACH * (upper - lower);
    mark->low = lower;
    mark->high = upper;
    for (size_t i = 0; i < count; i++) {
        if (sorted[i] >= lower - reach && sorted[i] <= upper + reach) {
            mark->low = fmin(mark->low, sorted[i]);
            mark->high = fmax(mark->high, sorted[i]);
        }
    }
}

static void make_tile(const ds_plot *plot, const double *shades, size_t count, ds_mark *mark)
{
    bool counts_rows = plot->scale.whole;
    mark->value = counts_rows ? (double)count : ds_mean(shades, count);
    mark->extent = (ds_extent){mark->x - 0.5, mark->x + 0.5, mark->y - 0.5, mark->y + 0.5};
}

static void make_bin(const ds_plot_build *build, ds_plot_bins bins, ds_mark *mark)
{
    mark->low = NAN;
    mark->high = NAN;
    set_length(mark, total_weight(build, mark->rows));
    if (!build->plot->x.categories)
        ds_plot_place_bin(&build->plot->x, bins, mark);
}

/* `values` are the y of the mark's samples or, for a tile, their shades. */
static void summarise(const ds_plot_build *build, ds_plot_bins bins, const double *values, ds_mark *mark)
{
    const ds_plot *plot = build->plot;
    size_t count = mark->rows.count;

    bool keeps_interval = plot->kind == DS_CHART_BARS && count == 1;
    if (!keeps_interval) {
        mark->low = NAN;
        mark->high = NAN;
    }

    switch (plot->kind) {
    case DS_CHART_HISTOGRAM:
        make_bin(build, bins, mark);
        break;
    case DS_CHART_BARS:
        set_length(mark, ds_mean(values, count));
        break;
    case DS_CHART_BOXES:
        make_box(values, count, mark);
        break;
    default:
        make_tile(plot, values, count, mark);
    }
}

static bool find_shared_category(ds_plot_build *build, bool *found, ds_error *err)
{
    const ds_plot *plot = build->plot;
    bool *taken = ds_new(&build->scratch, bool, plot->x.category_count, err);
    if (!taken)
        return false;

    for (size_t i = 0; i < plot->mark_count; i++) {
        size_t category = (size_t)plot->marks[i].x;
        if (taken[category])
            *found = true;
        taken[category] = true;
    }
    return true;
}

/* Series stand side by side, unless they are stacked or no category has more than one. */
static bool share_out_width(ds_plot_build *build, ds_error *err)
{
    ds_plot *plot = build->plot;
    bool is_boxes = plot->kind == DS_CHART_BOXES;
    bool is_stacked = build->chart->stacked && !is_boxes;
    bool side_by_side = false;
    if (!is_stacked && !find_shared_category(build, &side_by_side, err))
        return false;

    double slot = BAR_WIDTH / (double)plot->series_count;
    double width = is_boxes ? BOX_WIDTH : BAR_WIDTH;
    if (side_by_side)
        width = is_boxes ? slot * BOX_SHARE : slot;

    for (size_t i = 0; i < plot->mark_count; i++) {
        ds_mark *mark = &plot->marks[i];
        if (side_by_side)
            mark->x += slot * ((double)mark->series + 0.5) - BAR_WIDTH / 2;
        mark->extent.x0 = mark->x - width / 2;
        mark->extent.x1 = mark->x + width / 2;
    }
    return true;
}

static void lift(ds_mark *mark, double base)
{
    mark->y += base;
    mark->extent.y0 += base;
    mark->extent.y1 += base;
    mark->low += base;
    mark->high += base;
}

/* Positive bars pile upwards from 0, and negative ones downwards. */
static bool stack(ds_plot_build *build, ds_error *err)
{
    typedef struct {
        double top, bottom;
    } pile;

    /* A sample's x is the number of its category or bin. */
    size_t pile_count = 0;
    for (size_t i = 0; i < build->sample_count; i++)
        pile_count = DS_MAX(pile_count, (size_t)build->samples[i].x + 1);
    pile *piles = ds_new(&build->scratch, pile, pile_count, err);
    if (!piles)
        return false;

    const ds_sample *first_sample = build->samples;
    for (size_t i = 0; i < build->plot->mark_count; i++) {
        ds_mark *mark = &build->plot->marks[i];
        pile *under = &piles[(size_t)first_sample->x];
        first_sample += mark->rows.count;

        double *base = mark->value < 0 ? &under->bottom : &under->top;
        lift(mark, *base);
        *base += mark->value;
    }
    return true;
}

/* The first names in a box get a colour each, and further ones share those. */
static void tint_dots(ds_mark *dots, size_t count)
{
    const char *names[DS_DISTINCT_SERIES];
    size_t known = 0;

    for (size_t i = 0; i < count; i++) {
        size_t tint = 0;
        while (tint < known && strcmp(names[tint], dots[i].name) != 0)
            tint++;

        if (tint == DS_DISTINCT_SERIES)
            tint = ds_hash_text(0, dots[i].name) % DS_DISTINCT_SERIES;
        else if (tint == known)
            names[known++] = dots[i].name;
        dots[i].series = tint;
    }
}

/* From -0.5 to 0.5. Steps of the golden ratio spread a few dots evenly, but would weave many into a pattern.
 */
static double dot_offset(size_t dot, size_t count, ds_random *random)
{
    if (count > MOST_EVEN_DOTS)
        return ds_random_uniform(random) - 0.5;
    return fmod(0.5 + GOLDEN_STEP * (double)dot, 1) - 0.5;
}

static bool scatter_dots(ds_plot_build *build, ds_error *err)
{
    ds_plot *plot = build->plot;
    plot->tinted = build->names != DS_NONE && plot->series_count == 1;
    plot->dots = ds_new(build->arena, ds_mark, build->sample_count, err);
    if (!plot->dots)
        return false;

    ds_random random = ds_random_start(0, 0);
    for (size_t i = 0; i < plot->mark_count; i++) {
        const ds_mark *box = &plot->marks[i];
        size_t count = box->rows.count;
        ds_mark *dots = plot->dots + plot->dot_count;

        for (size_t j = 0; j < count; j++) {
            ds_sample sample = build->samples[plot->dot_count + j];
            sample.x =
                box->x + DOTS_SHARE * dot_offset(j, count, &random) * (box->extent.x1 - box->extent.x0);
            dots[j] = point_mark(build, &sample, &box->rows.rows[j]);
        }

        if (plot->tinted)
            tint_dots(dots, count);
        plot->dot_count += count;
    }
    return true;
}

static bool share_a_mark(const ds_plot *plot, const ds_sample *a, const ds_sample *b)
{
    if (ds_plot_has_points(plot) || a->series != b->series || a->x != b->x)
        return false;
    return plot->kind != DS_CHART_HEAT_MAP || a->y == b->y;
}

/* The samples are sorted, so those of one mark follow each other. */
static bool gather_marks(ds_plot_build *build, ds_plot_bins bins, ds_error *err)
{
    ds_plot *plot = build->plot;
    const ds_sample *samples = build->samples;
    size_t count = build->sample_count;

    size_t *rows = ds_new(build->arena, size_t, count, err);
    double *values = ds_new(&build->scratch, double, count, err);
    plot->marks = ds_new(build->arena, ds_mark, count, err);
    if (!rows || !values || !plot->marks)
        return false;

    for (size_t i = 0; i < count; i++) {
        rows[i] = samples[i].row;
        values[i] = plot->kind == DS_CHART_HEAT_MAP ? samples[i].shade : samples[i].y;
    }

    size_t first = 0;
    while (first < count) {
        size_t end = first + 1;
        while (end < count && share_a_mark(plot, &samples[first], &samples[end]))
            end++;

        ds_mark mark = point_mark(build, &samples[first], &rows[first]);
        mark.rows.count = end - first;
        if (!ds_plot_has_points(plot))
            summarise(build, bins, &values[first], &mark);

        plot->marks[plot->mark_count++] = mark;
        first = end;
    }
    return true;
}

static bool count_rows(ds_plot_build *build, ds_error *err)
{
    ds_plot *plot = build->plot;
    ds_plot_bins bins;
    const size_t *sizes = ds_plot_bin_rows(build, &bins, err);
    if (!sizes)
        return false;
    plot->marks = ds_new(build->arena, ds_mark, bins.count, err);
    if (!plot->marks)
        return false;

    size_t *rows = build->rows.rows;
    for (size_t bin = 0; bin < bins.count; bin++) {
        if (!sizes[bin])
            continue;

        ds_mark mark = point_mark(build, &(ds_sample){.x = (double)bin, .row = *rows}, rows);
        mark.rows.count = sizes[bin];
        make_bin(build, bins, &mark);

        plot->marks[plot->mark_count++] = mark;
        rows += sizes[bin];
    }
    return true;
}

bool ds_plot_make_marks(ds_plot_build *build, ds_error *err)
{
    if (build->counted != DS_NONE)
        return count_rows(build, err);

    ds_plot *plot = build->plot;
    ds_plot_bins bins = {0};
    if (plot->kind == DS_CHART_HISTOGRAM && !plot->x.categories)
        bins = ds_plot_bin_samples(build);

    ds_plot_sort_samples(build);
    if (!gather_marks(build, bins, err))
        return false;
    if (ds_plot_has_points(plot) || plot->kind == DS_CHART_HEAT_MAP)
        return true;

    if (plot->x.categories && !share_out_width(build, err))
        return false;
    if (plot->kind == DS_CHART_BOXES)
        return scatter_dots(build, err);
    if (build->chart->stacked)
        return stack(build, err);
    return true;
}

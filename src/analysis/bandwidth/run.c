/* The curves over α, across models. */
#include <math.h>

#include "analysis/common/across.h"
#include "analysis/common/binning.h"

enum { STABILITY, EXPLAINED_VARIANCE, HARMONIC, MEASURES };
/* The interval of two values is so wide that it would flatten the chart. */
enum { FEWEST_FOR_INTERVAL = 3 };

/* All models' fits at one α. */
typedef struct {
    double alpha;
    size_t fitted, skipped, selected; /* models */
    ds_moments measures[MEASURES];
} summary;

/* The measures of an α that was dropped on a sample cannot stand beside those of full fits. */
static ds_curve_point as_fitted_in_full(const ds_fit_record *fit, const ds_curve_point *point)
{
    if (ds_fit_sampling(fit, point->alpha).dropped_at > 0)
        return (ds_curve_point){point->alpha, NAN, NAN, NAN};
    return *point;
}

static ds_table *list_curves(ds_run *run)
{
    ds_table *curves = ds_run_table(run, "curves", "Each model's curve",
                                    DS_COLUMNS(DS_MODEL_COLUMN,
                                               DS_SMALL_NUMBER("alpha", "the bandwidth, in median distances"),
                                               DS_NUMBER("stability", "agreement between seeds"),
                                               DS_NUMBER("explained_variance", "the seeds' mean"),
                                               DS_NUMBER("harmonic", "the harmonic mean of the two"),
                                               DS_INTEGER("selected", "1 for the one kept")));
    if (!curves)
        return NULL;

    for (size_t m = 0; m < run->model_count; m++) {
        const ds_fit_record *fit = run->models[m]->fit;

        for (const ds_curve_point *at = fit->curve; at < fit->curve + fit->curve_count; at++) {
            ds_curve_point point = as_fitted_in_full(fit, at);

            ds_table_add_row(curves);
            ds_table_put_text(curves, run->models[m]->name);
            DS_PUT_NUMBERS(curves, at->alpha, point.stability, point.explained_variance, point.harmonic,
                           at->alpha == fit->alpha);
        }
    }
    return curves;
}

static const ds_curve_point *find_point(const ds_fit_record *fit, double alpha)
{
    for (const ds_curve_point *at = fit->curve; at < fit->curve + fit->curve_count; at++)
        if (at->alpha == alpha)
            return at;
    return NULL;
}

/* This describes fits, and makes no claim about universality, so a model counts with or without a vote. The
 * layers of one network are not independent, though, and count as one. */
static ds_moments moments_across(ds_run *run, const double *per_model)
{
    if (run->as_published)
        return ds_moments_of(per_model, run->model_count);
    return ds_moments_of(ds_run_network_means(run, per_model), run->network_count);
}

static summary summarise(ds_run *run, double alpha)
{
    static const ds_curve_point untried = {.stability = NAN, .explained_variance = NAN, .harmonic = NAN};

    summary s = {.alpha = alpha};
    double *values[MEASURES];
    for (size_t i = 0; i < MEASURES; i++)
        values[i] = ds_few(run->arena, double, run->model_count);

    for (size_t m = 0; m < run->model_count; m++) {
        const ds_fit_record *fit = run->models[m]->fit;
        const ds_curve_point *tried = find_point(fit, alpha);
        ds_curve_point point = tried ? as_fitted_in_full(fit, tried) : untried;
        s.selected += fit->alpha == alpha;

        if (!isnan(point.explained_variance))
            s.fitted++;
        else if (tried)
            s.skipped++;

        values[STABILITY][m] = point.stability;
        values[EXPLAINED_VARIANCE][m] = point.explained_variance;
        values[HARMONIC][m] = point.harmonic;
    }

    for (size_t i = 0; i < MEASURES; i++)
        s.measures[i] = moments_across(run, values[i]);
    return s;
}

/* The margin towards a bound, as if half a network had been seen there. */
static double margin_towards(ds_moments values, double bound)
{
    const double unseen_networks = 0.5;

    values.squares += unseen_networks * pow(values.mean - bound, 2);
    return ds_moments_margin(values);
}

static ds_interval interval_of(const ds_run *run, const summary *s, size_t measure)
{
    /* A fit skips an α where it would do badly, so those that did not skip it are no fair sample. */
    ds_moments values = s->measures[measure];
    if (values.count < FEWEST_FOR_INTERVAL || (s->skipped && !run->as_published))
        return (ds_interval){NAN, NAN};

    double below = ds_moments_margin(values);
    double above = below;
    if (run->as_published)
        return (ds_interval){values.mean - below, values.mean + above};

    /* Most fits may be perfectly stable and a rare one not, which a small sample does not show. */
    if (measure == STABILITY) {
        below = fmin(margin_towards(values, 0), fabs(values.mean));
        above = margin_towards(values, 1);
    }
    return (ds_interval){values.mean - below, fmin(values.mean + above, 1)};
}

static void add_rows(const ds_run *run, const summary *s, ds_table *means, ds_table *intervals)
{
    static const char *const NAMES[] = {
        [STABILITY] = "stability", [EXPLAINED_VARIANCE] = "explained_variance"};

    ds_table_add_row(means);
    DS_PUT_NUMBERS(means, s->alpha, (double)s->fitted);
    for (size_t i = 0; i < MEASURES; i++)
        ds_table_put_number(means, ds_moments_mean(s->measures[i]));
    ds_table_put_number(means, (double)s->selected);

    for (size_t i = 0; i < DS_COUNT(NAMES); i++) {
        ds_interval interval = interval_of(run, s, i);

        ds_table_add_row(intervals);
        ds_table_put_text(intervals, NAMES[i]);
        DS_PUT_NUMBERS(intervals, s->alpha, ds_moments_mean(s->measures[i]), interval.low, interval.high);
    }
}

static void add_charts(ds_run *run, const ds_table *means, const ds_table *intervals, const ds_table *curves)
{
    const ds_chart_axis alpha = {"alpha", "Bandwidth multiplier α"};

    ds_run_chart(run, "means", intervals,
                 (ds_chart){.kind = DS_CHART_LINES,
                            .title = ds_run_text(run, "Means over %s, with 95%% intervals",
                                                 run->as_published ? "models" : ds_run_unit(run)),
                            .x = alpha,
                            .y = {"mean", "Score"},
                            .color = "measure",
                            .low = "low",
                            .high = "high"});

    ds_chart each = {.kind = DS_CHART_LINES, .x = alpha, .color = "model", .chosen = "selected"};
    each.title = "Stability of each model";
    each.y = (ds_chart_axis){"stability", "Stability"};
    ds_run_chart(run, "stability", curves, each);

    each.title = "Explained variance of each model";
    each.y = (ds_chart_axis){"explained_variance", "Explained variance"};
    ds_run_chart(run, "explained_variance", curves, each);

    ds_run_chart(run, "selected", means,
                 (ds_chart){.kind = DS_CHART_BARS,
                            .title = "The bandwidths that were kept",
                            .x = alpha,
                            .y = {"selected", "Models"}});
}

static void add_sentences(ds_run *run, const summary *commonest, bool any_skipped)
{
    if (commonest->selected) {
        ds_run_measure(run, "alpha", commonest->alpha, "the commonest choice");
        const char *selected = ds_run_count(run, "selected", commonest->selected, "models that kept it");
        const char *all = ds_run_count(run, "n", run->model_count, "models with a curve");
        ds_run_note(run, "The commonest choice is α = %g, by %s of %s models.", commonest->alpha, selected,
                    all);
    }

    if (any_skipped)
        ds_run_note(run,
                    "Some fits skipped an α that could not win, so its mean is over the others%s. `compute "
                    "--alpha LIST` fits every α that it is given.",
                    run->as_published ? "" : ", and has no interval");
}

bool ds_analyze_bandwidth(ds_run *run)
{
    ds_table *means = ds_run_table(
        run, "means", "Means over models",
        DS_COLUMNS(DS_SMALL_NUMBER("alpha", "the bandwidth, in median distances"),
                   DS_INTEGER("models", "how many were fitted at it"), DS_NUMBER("stability", "their mean"),
                   DS_NUMBER("explained_variance", "their mean"), DS_NUMBER("harmonic", "their mean"),
                   DS_INTEGER("selected", "how many kept it")));
    ds_table *intervals =
        ds_run_table(run, "intervals", "The means' 95% intervals",
                     DS_COLUMNS(DS_TEXT("measure", "what is averaged"),
                                DS_SMALL_NUMBER("alpha", "the bandwidth"), DS_NUMBER("mean", "over models"),
                                DS_NUMBER("low", "its lower end"), DS_NUMBER("high", "its upper end")));
    const ds_table *curves = list_curves(run);
    if (!means || !intervals || !curves)
        return false;

    ds_sorted alphas;
    if (!ds_run_sorted(run, curves, "alpha", &alphas))
        return false;

    summary commonest = {0};
    bool any_skipped = false;
    for (size_t i = 0; i < alphas.count; i++) {
        if (i > 0 && alphas.values[i] == alphas.values[i - 1])
            continue;

        summary s = summarise(run, alphas.values[i]);
        add_rows(run, &s, means, intervals);
        any_skipped |= s.skipped > 0;
        if (s.selected > commonest.selected)
            commonest = s;
    }

    add_sentences(run, &commonest, any_skipped);
    add_charts(run, means, intervals, curves);
    return true;
}

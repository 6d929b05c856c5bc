/* How universality is spread over dimensions and models. */
#include <math.h>

#include "analysis/common/kinship.h"
#include "analysis/common/quartiles.h"
#include "table/stats.h"

/* How many dimensions have a u, and how many of them are in each outer quartile. */
typedef struct {
    size_t all, top, bottom;
} census;

static census take_census(const double *u, size_t count, ds_sorted pool)
{
    double low = ds_sorted_at(pool, 0.25);
    double high = ds_sorted_at(pool, 0.75);

    census found = {0};
    for (size_t i = 0; i < count; i++) {
        found.all += !isnan(u[i]);
        found.top += u[i] > high;
        found.bottom += u[i] <= low;
    }
    return found;
}

/* That `drawn` of `all` things are none of `marked`. */
static double chance_of_none(size_t drawn, size_t marked, size_t all)
{
    if (drawn + marked > all)
        return 0;

    double chance = 1;
    for (size_t i = 0; i < drawn; i++)
        chance *= (double)(all - marked - i) / (double)(all - i);
    return chance;
}

/* That a model is in both quartiles, if the dimensions are dealt out to the models at random. */
static double chance_of_both(size_t width, census pool)
{
    double no_top = chance_of_none(width, pool.top, pool.all);
    double no_bottom = chance_of_none(width, pool.bottom, pool.all);
    double neither = chance_of_none(width, pool.top + pool.bottom, pool.all);
    return (1 - no_top) - (no_bottom - neither);
}

static void report_models(ds_run *run, ds_table *models, ds_sorted u)
{
    census pool = take_census(u.values, u.count, u);
    ds_moments spanning = {0}, by_chance = {0};
    for (size_t m = 0; m < run->model_count; m++) {
        const ds_scores_record *scores = run->models[m]->scores;
        census own = take_census(scores->universality, scores->width, u);
        bool is_in_both = own.top > 0 && own.bottom > 0;
        ds_set_number(models, m, "top", (double)own.top);
        ds_set_number(models, m, "bottom", (double)own.bottom);
        ds_set_number(models, m, "both", is_in_both);

        if (ds_run_pools_model(run, m)) {
            ds_moments_add(&spanning, is_in_both);
            ds_moments_add(&by_chance, chance_of_both(own.all, pool));
        }
    }

    ds_finding both =
        ds_finding_of("share_in_both", spanning.mean, "of models, with dimensions in both outer quartiles");
    both.chance = by_chance.mean;
    both.style = DS_AS_SHARE;
    const char *share = ds_run_finding(run, both);
    const char *count = ds_run_count(run, "models", spanning.count, "that this share is of");
    ds_run_note(run, "Of %s models, %s have dimensions in both the top and the bottom quartile.", count,
                share);
}

static bool report_median_model(ds_run *run, const ds_table *models)
{
    ds_sorted sorted = {ds_run_numbers(run, models, "universality"), 0};
    if (!sorted.values)
        return false;

    for (size_t m = 0; m < run->model_count; m++)
        if (!ds_run_pools_model(run, m))
            sorted.values[m] = NAN;
    sorted.count = ds_sort_numbers(sorted.values, run->model_count);

    ds_run_measure(run, "median_model", ds_sorted_at(sorted, 0.5), "the median of the models' universality");
    return true;
}

bool ds_analyze_spread(ds_run *run)
{
    ds_table *models = ds_run_models_table(
        run, "models", "Each model's dimensions in the outer quartiles",
        DS_COLUMNS(DS_INTEGER("top", "its dimensions in the top quartile of universality"),
                   DS_INTEGER("bottom", "its dimensions in the bottom quartile"),
                   DS_INTEGER("both", "1 if it has dimensions in both")));
    ds_table *dims =
        ds_run_dims_table(run, "dims", "Every dimension",
                          DS_COLUMNS(DS_NUMBER("raw_universality", "before the null adjustment")));
    if (!models || !dims)
        return false;

    for (size_t m = 0; m < run->model_count; m++) {
        const ds_scores_record *scores = run->models[m]->scores;
        for (size_t k = 0; k < scores->width; k++)
            ds_set_number(dims, run->first_dim[m] + k, "raw_universality", scores->raw_universality[k]);
    }

    ds_sorted u = ds_run_sorted_pool(run, dims, "universality");
    report_models(run, models, u);
    ds_run_note_quartiles(run, u, "universality");
    if (!report_median_model(run, models))
        return false;
    ds_run_note_unpooled(run);

    ds_run_chart(run, "universality", dims,
                 (ds_chart){.kind = DS_CHART_HISTOGRAM,
                            .title = "Universality of all dimensions",
                            .x = {"universality", "Universality"}});
    ds_run_chart(run, "calibration", dims,
                 (ds_chart){.kind = DS_CHART_HISTOGRAM,
                            .title = "Before and after the null adjustment",
                            .x = {"universality,raw_universality", "Universality"}});
    return true;
}

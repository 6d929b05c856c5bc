/* Whether the order of models holds among fewer peers. */
#include <math.h>

#include "analysis/common/binning.h"
#include "analysis/common/order.h"
#include "table/stats.h"

enum { FEWEST_NETWORKS = 4, SMALLEST_DRAW = 3, CHANCE_DRAWS = 1000 };

typedef struct {
    uint32_t *networks; /* those that vote; a draw is the first `size` after a shuffle */
    size_t count, size;
    double *likeness;
    double *in_network;    /* models × networks: the mean likeness to its voting models */
    double *full, *inside; /* per drawn network */
    ds_moments *of_model;  /* over all draws */
    ds_random random;
} sampler;

static void list_networks(ds_run *run, sampler *s)
{
    bool *votes = ds_few(run->arena, bool, run->network_count);
    for (size_t m = 0; m < run->model_count; m++)
        votes[run->network_of[m]] |= run->models[m]->votes;

    s->networks = ds_few(run->arena, uint32_t, run->network_count);
    for (uint32_t n = 0; n < run->network_count; n++)
        if (votes[n])
            s->networks[s->count++] = n;
}

static bool average_by_network(ds_run *run, sampler *s)
{
    size_t networks = run->network_count;
    ds_moments *sums = ds_few(run->arena, ds_moments, networks);
    s->in_network = ds_new(run->arena, double, (run->model_count * networks), run->err);
    if (!s->in_network)
        return false;

    for (size_t m = 0; m < run->model_count; m++) {
        for (size_t o = 0; o < run->model_count; o++)
            if (ds_run_is_peer(run, m, o))
                ds_moments_add(&sums[run->network_of[o]], s->likeness[m * run->model_count + o]);

        for (size_t n = 0; n < networks; n++) {
            s->in_network[m * networks + n] = ds_moments_mean(sums[n]);
            sums[n] = (ds_moments){0};
        }
    }
    return true;
}

static bool start_sampler(ds_run *run, sampler *s)
{
    /* So that 0.29 of 100 is 29. */
    const double rounding = 1e-9;

    list_networks(run, s);
    if (s->count < FEWEST_NETWORKS)
        return ds_fail(run->err, "analyze subsample needs %d %s in the reference set (has %zu)",
                       FEWEST_NETWORKS, ds_run_unit(run), s->count);

    double share = ds_request_number(run->request, "share");
    s->size = (size_t)fmax(SMALLEST_DRAW, floor(share * (double)s->count + rounding));
    s->full = ds_few(run->arena, double, s->size);
    s->inside = ds_few(run->arena, double, s->size);
    s->of_model = ds_few(run->arena, ds_moments, run->model_count);
    s->random = ds_random_start(ds_run_seed(run), 0);

    s->likeness = ds_run_all_likeness(run);
    if (!s->likeness || !ds_run_need_matches(run, s->likeness))
        return false;
    return average_by_network(run, s);
}

/* Of a row with a score for each network. */
static double mean_in_draw(const sampler *s, const double *row)
{
    ds_moments sum = {0};
    for (size_t i = 0; i < s->size; i++)
        ds_moments_add(&sum, row[s->networks[i]]);
    return ds_moments_mean(sum);
}

static void draw_once(const ds_run *run, sampler *s)
{
    ds_random_shuffle(&s->random, s->networks, s->count);

    for (size_t i = 0; i < s->size; i++) {
        ds_moments full = {0}, inside = {0};

        for (size_t m = 0; m < run->model_count; m++) {
            if (run->network_of[m] != s->networks[i] || !run->models[m]->votes)
                continue;

            double u = mean_in_draw(s, s->in_network + m * run->network_count);
            ds_moments_add(&inside, u);
            ds_moments_add(&s->of_model[m], u);
            ds_moments_add(&full, run->models[m]->universality);
        }

        s->full[i] = full.mean;
        s->inside[i] = inside.mean;
    }
}

static bool draw_all(ds_run *run, sampler *s, ds_table *draws)
{
    size_t count = (size_t)ds_request_number(run->request, "draws");

    for (size_t d = 0; d < count; d++) {
        if (!ds_progress_report(run->resources.progress, (double)d / (double)count, run->err,
                                "drawing models"))
            return false;

        ds_correlation rho;
        draw_once(run, s);
        if (!ds_spearman(s->full, s->inside, s->size, &rho, run->err))
            return false;

        ds_table_add_row(draws);
        ds_table_put_number(draws, rho.r);
    }
    return true;
}

/* A draw's pairs are among the full set's, so they agree even when the scores are dealt out at random. */
static bool find_chance(ds_run *run, sampler *s, double *chance)
{
    ds_pair_table pairs;
    if (!ds_run_network_pairs(run, s->likeness, &pairs))
        return false;

    double rhos[CHANCE_DRAWS];
    for (size_t d = 0; d < CHANCE_DRAWS; d++) {
        ds_pair_table_shuffle(&pairs, &s->random);
        for (size_t i = 0; i < s->size; i++) {
            s->full[i] = ds_pair_table_mean(&pairs, s->networks[i]);
            s->inside[i] = mean_in_draw(s, pairs.scores + s->networks[i] * pairs.size);
        }

        ds_correlation rho;
        if (!ds_spearman(s->full, s->inside, s->size, &rho, run->err))
            return false;
        rhos[d] = rho.r;
    }

    *chance = ds_quantile(rhos, ds_sort_numbers(rhos, CHANCE_DRAWS), 0.5);
    return true;
}

/* Returns the line for the charts. */
static const char *report(ds_run *run, const sampler *s, ds_sorted rhos, double chance, ds_table *overall)
{
    ds_finding median = ds_finding_of("rho", ds_sorted_at(rhos, 0.5), "the median over draws");
    median.chance = chance;
    double low = ds_sorted_at(rhos, 0.025);
    double high = ds_sorted_at(rhos, 0.975);

    ds_table_add_row(overall);
    DS_PUT_NUMBERS(overall, (double)rhos.count, (double)s->size, median.value, low, high);

    const char *rho = ds_run_finding(run, median);
    const char *from = ds_run_measure(run, "rho_from", low, "the 2.5th percentile over draws");
    const char *to = ds_run_measure(run, "rho_to", high, "the 97.5th percentile over draws");
    const char *size = ds_run_count(run, "size", s->size, "networks in a draw");
    const char *count = ds_run_count(run, "n", s->count, "networks to draw from");
    ds_run_note(run,
                "In draws of %s of %s %s, the median ρ with the full universality is %s; 95%% of the draws "
                "lie within %s to %s.",
                size, count, ds_run_unit(run), rho, from, to);

    return ds_run_text(run, "median ρ of a draw = %s", rho);
}

static void add_charts(ds_run *run, const ds_table *models, const ds_table *draws, const char *note)
{
    ds_run_chart(run, "subsampled", models,
                 (ds_chart){.kind = DS_CHART_SCATTER,
                            .title = "Universality among fewer models",
                            .note = note,
                            .x = {"universality", "Universality (all models)"},
                            .y = {"subsampled", "Universality (mean over draws)"},
                            .diagonal = true});
    ds_run_chart(run, "draws", draws,
                 (ds_chart){.kind = DS_CHART_HISTOGRAM,
                            .title = "Each draw",
                            .note = note,
                            .x = {"rho", "Spearman's ρ with the full set"}});
}

bool ds_analyze_subsample(ds_run *run)
{
    ds_table *overall = ds_run_table(
        run, "overall", "Agreement of the draws with the full set",
        DS_COLUMNS(DS_INTEGER("draws", "how many"), DS_INTEGER("size", "models in each"),
                   DS_NUMBER("rho", "the median of Spearman's rho"), DS_NUMBER("low", "its 2.5th percentile"),
                   DS_NUMBER("high", "its 97.5th percentile")));
    ds_table *models =
        ds_run_models_table(run, "models", "Each model",
                            DS_COLUMNS(DS_NUMBER("subsampled", "its mean universality inside the draws")));
    ds_table *draws =
        ds_run_table(run, "draws", "Each draw", DS_COLUMNS(DS_NUMBER("rho", "with the full universality")));
    if (!overall || !models || !draws)
        return false;

    sampler s = {0};
    if (!start_sampler(run, &s) || !draw_all(run, &s, draws))
        return false;
    for (size_t m = 0; m < run->model_count; m++)
        ds_set_number(models, m, "subsampled", ds_moments_mean(s.of_model[m]));

    ds_sorted rhos;
    if (!ds_run_sorted(run, draws, "rho", &rhos))
        return false;
    if (!rhos.count)
        return ds_fail(run->err, "analyze subsample needs models that differ in universality");

    double chance = NAN;
    ds_finding order;
    if (!run->as_published && !find_chance(run, &s, &chance))
        return false;
    if (!ds_run_test_order(run, s.likeness, &order))
        return false;

    add_charts(run, models, draws, report(run, &s, rhos, chance, overall));
    ds_run_note_order(run, order);
    ds_run_note_untested(run);
    return true;
}

#include "analysis/common/order.h"

#include <math.h>

#include "analysis/common/pairs.h"

double *ds_run_universalities(ds_run *run)
{
    double *values = ds_few(run->arena, double, run->model_count);
    for (size_t m = 0; m < run->model_count; m++)
        values[m] = ds_current_universality(run->models[m]);
    return values;
}

double *ds_run_all_likeness(ds_run *run)
{
    size_t count = run->model_count;
    double *likeness = ds_new(run->arena, double, (count * count), run->err);
    if (!likeness)
        return NULL;

    for (size_t m = 0; m < count; m++)
        if (!ds_run_likeness(run, m, likeness + m * count))
            return NULL;
    return likeness;
}

bool ds_run_need_matches(const ds_run *run, const double *likeness)
{
    for (size_t m = 0; m < run->model_count; m++)
        for (size_t o = 0; o < run->model_count; o++)
            if (ds_run_is_peer(run, m, o) && isnan(likeness[m * run->model_count + o]))
                return ds_fail(run->err, "%s and %s are not matched yet; see `dimscope compute`",
                               run->models[m]->name, run->models[o]->name);
    return true;
}

double ds_weighted_mean(const double *values, const double *weights, size_t count)
{
    double sum = 0, total = 0;
    for (size_t i = 0; i < count; i++) {
        if (isnan(values[i]))
            continue;
        sum += weights[i] * values[i];
        total += weights[i];
    }
    return total > 0 ? sum / total : NAN;
}

/* `means` is networks × networks. */
static void average_by_network(const ds_run *run, const double *likeness, ds_moments *sums, double *means)
{
    size_t networks = run->network_count;

    for (size_t m = 0; m < run->model_count; m++) {
        ds_moments *row = sums + run->network_of[m] * networks;

        for (size_t o = 0; o < run->model_count; o++)
            if (run->models[m]->votes && ds_run_is_peer(run, m, o))
                ds_moments_add(&row[run->network_of[o]], likeness[m * run->model_count + o]);
    }

    for (size_t i = 0; i < networks * networks; i++)
        means[i] = ds_moments_mean(sums[i]);
}

bool ds_run_network_pairs(ds_run *run, const double *likeness, ds_pair_table *pairs)
{
    size_t cells = run->network_count * run->network_count;
    ds_arena scratch = {0};
    ds_moments *sums = ds_new(&scratch, ds_moments, cells, run->err);
    double *means = ds_new(&scratch, double, cells, run->err);

    bool ok = sums && means;
    if (ok) {
        average_by_network(run, likeness, sums, means);
        ok = ds_pair_table_make(pairs, means, run->network_count, run->arena, run->err);
    }

    ds_arena_free(&scratch);
    return ok;
}

static ds_finding untested_order(void)
{
    return ds_finding_of("sd", NAN, "the networks' standard deviation in their mean match with each other");
}

static double mean_presence(const ds_model *model)
{
    ds_moments presence = {0};
    for (size_t k = 0; model->scores && k < model->scores->width; k++)
        ds_moments_add(&presence, ds_dim_presence((ds_address){model, k}));
    return ds_moments_mean(presence);
}

/* Models of pure noise differ a little in U, through their thresholds and the tails of their loadings. But
 * their presence in each other is 0. Returns the p of that, or NaN where presence is unknown. */
static double p_of_nothing_shared(ds_run *run)
{
    double *presence = ds_few(run->arena, double, run->model_count);
    for (size_t m = 0; m < run->model_count; m++)
        presence[m] = mean_presence(run->models[m]);

    ds_moments networks = ds_moments_of(ds_run_tested_means(run, presence), run->network_count);
    if (networks.count > 0 && networks.mean <= 0)
        return 1;

    /* Each pair is in the means of two networks, which doubles the variance. */
    networks.squares *= 2;
    return ds_paired_test(networks).p;
}

bool ds_run_test_order(ds_run *run, const double *likeness, ds_finding *order)
{
    *order = untested_order();
    if (run->as_published)
        return true;

    ds_pair_table pairs;
    if (!ds_run_network_pairs(run, likeness, &pairs))
        return false;

    ds_member_spread spread = ds_pair_table_test(&pairs);
    order->value = spread.deviation;
    order->chance = spread.chance;
    if (!isnan(spread.p))
        order->p = fmax(spread.p, p_of_nothing_shared(run));
    return true;
}

bool ds_run_test_stored_order(ds_run *run, ds_finding *order)
{
    *order = untested_order();
    if (run->as_published)
        return true;

    const double *likeness = ds_run_all_likeness(run);
    if (!likeness)
        return false;
    return ds_run_test_order(run, likeness, order);
}

void ds_run_note_order(ds_run *run, ds_finding order)
{
    if (isnan(order.p))
        return;

    const char *deviation = ds_run_finding(run, order);
    if (order.p < DS_ALPHA)
        ds_run_note(run, "The %s differ by more than the noise of single matches: SD = %s.", ds_run_unit(run),
                    deviation);
    else
        ds_run_note(run,
                    "The order of the %s may be only the noise of single matches, so no agreement with it "
                    "counts: SD = %s.",
                    ds_run_unit(run), deviation);
}

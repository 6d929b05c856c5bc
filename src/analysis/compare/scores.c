/* Each model's score against the peers of a comparison, and its influence on the comparison.
 *
 * Against the networks in no group, the members' scores are independent, and a score is its own influence.
 * Balanced scores are not: a model is also a peer of the others. Its influence is then the jackknife's
 * pseudo-value for its group's mean score less the mean of the other groups'. */
#include <math.h>

#include "analysis/common/order.h"
#include "analysis/common/pairs.h"
#include "analysis/compare/compare.h"

/* Each has an entry for each model, and is used again and again. */
typedef struct {
    bool *is_member;
    double *weights, *total_weights, *values;
} workspace;

/* Strata are the groups, and then the networks in none. False if model m has no peer in that one. */
static bool weigh_stratum(const ds_run *run, const ds_comparison *c, size_t m, size_t stratum, workspace *w)
{
    for (size_t o = 0; o < run->model_count; o++)
        w->is_member[o] = stratum == c->count ? c->is_ungrouped[o] : c->group_of[o] == stratum;
    return ds_run_peer_weights(run, m, w->is_member, w->weights);
}

static void weigh_peers(const ds_run *run, const ds_comparison *c, size_t m, workspace *w)
{
    for (size_t o = 0; o < run->model_count; o++)
        w->total_weights[o] = 0;

    size_t first = c->peers == DS_PEERS_BALANCED ? 0 : c->count;
    for (size_t stratum = first; stratum <= c->count; stratum++) {
        weigh_stratum(run, c, m, stratum, w);
        for (size_t o = 0; o < run->model_count; o++)
            w->total_weights[o] += w->weights[o];
    }
}

static void score_model(const ds_run *run, ds_comparison *c, size_t m, const ds_peer_scores *against,
                        workspace *w)
{
    size_t count = run->model_count;
    weigh_peers(run, c, m, w);

    for (size_t o = 0; o < count; o++)
        w->values[o] = against[o].mean;
    c->scores[m] = ds_weighted_mean(w->values, w->total_weights, count);

    for (size_t k = 0; k < run->models[m]->fit->width; k++) {
        for (size_t o = 0; o < count; o++)
            w->values[o] = against[o].dims[k];
        c->dim_scores[run->first_dim[m] + k] = ds_weighted_mean(w->values, w->total_weights, count);
    }
}

static double influence_of(const ds_run *run, const ds_comparison *c, size_t m, size_t group_size,
                           const double *likeness, workspace *w)
{
    size_t count = run->model_count;
    for (size_t o = 0; o < count; o++)
        w->values[o] = likeness[o * count + m];

    double sum = 0, strata = 0;
    for (size_t stratum = 0; stratum <= c->count; stratum++) {
        if (!weigh_stratum(run, c, m, stratum, w))
            continue;
        strata++;

        double received = ds_weighted_mean(likeness + m * count, w->weights, count);
        double given = ds_weighted_mean(w->values, w->weights, count);
        if (stratum == c->group_of[m])
            sum += (received + given) * (double)(group_size - 1) / (double)(group_size - 2);
        else if (stratum < c->count)
            sum += received - given / (double)(c->count - 1);
        else
            sum += received;
    }
    return sum / strata;
}

static void find_influences(ds_run *run, ds_comparison *c, const double *likeness, workspace *w)
{
    c->influences = ds_few(run->arena, double, run->model_count);

    for (size_t g = 0; g < c->count; g++) {
        size_t size;
        ds_comparison_values(run, c, g, c->scores, &size);

        for (size_t m = 0; m < run->model_count; m++)
            if (c->group_of[m] == g)
                c->influences[m] = influence_of(run, c, m, size, likeness, w);
    }
}

static bool needs_matches(const ds_comparison *c)
{
    return c->peers != DS_PEERS_ALL && c->count > 1;
}

static bool score_from_matches(ds_run *run, ds_comparison *comparisons, size_t count)
{
    size_t models = run->model_count;
    workspace w = {ds_few(run->arena, bool, models), ds_few(run->arena, double, models),
                   ds_few(run->arena, double, models), ds_few(run->arena, double, models)};
    double *likeness = ds_new(run->arena, double, (models * models), run->err);
    if (!likeness)
        return false;

    for (size_t m = 0; m < models; m++) {
        ds_arena scratch = {0};
        const ds_peer_scores *against = ds_run_scores_against(run, m, &scratch);
        if (!against) {
            ds_arena_free(&scratch);
            return false;
        }

        for (size_t o = 0; o < models; o++)
            likeness[m * models + o] = against[o].mean;
        for (ds_comparison *c = comparisons; c < comparisons + count; c++)
            if (needs_matches(c) && c->group_of[m] != DS_NONE)
                score_model(run, c, m, against, &w);
        ds_arena_free(&scratch);
    }

    for (ds_comparison *c = comparisons; c < comparisons + count; c++)
        if (needs_matches(c) && c->peers == DS_PEERS_BALANCED)
            find_influences(run, c, likeness, &w);
    return ds_run_need_matches(run, likeness);
}

static void start_from_universality(ds_run *run, ds_comparison *c)
{
    c->scores = ds_run_universalities(run);
    c->influences = c->scores;
    c->dim_scores = ds_few(run->arena, double, run->dim_count);

    for (size_t m = 0; m < run->model_count; m++)
        for (size_t k = 0; k < run->models[m]->fit->width; k++)
            c->dim_scores[run->first_dim[m] + k] = run->models[m]->scores->universality[k];
}

bool ds_comparisons_score(ds_run *run, ds_comparison *comparisons, size_t count)
{
    bool any_needs_matches = false;
    for (ds_comparison *c = comparisons; c < comparisons + count; c++) {
        start_from_universality(run, c);
        any_needs_matches |= needs_matches(c);
    }

    if (!any_needs_matches)
        return true;
    return score_from_matches(run, comparisons, count);
}

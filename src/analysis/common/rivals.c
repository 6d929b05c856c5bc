/* One chance likeness raises both u and its rival, so noise alone correlates them. Their relation thus counts
 * only if the networks share something. That is tested on presence: between unrelated networks it has a mean
 * of 0 whatever their density, and is uncorrelated from one pair of them to the next. */
#include "analysis/common/rivals.h"

#include <math.h>

#include "analysis/common/across.h"
#include "analysis/common/dimensions.h"
#include "math/linkage.h"
#include "study/scores.h"
#include "table/stats.h"

typedef struct {
    const ds_run *run;
    ds_moments *of_pair; /* a triangle of networks */
} presences;

static bool add_presences(const presences *all, size_t m, size_t peer, ds_error *err)
{
    const ds_run *run = all->run;
    size_t one = run->network_of[m], other = run->network_of[peer];
    ds_moments *of_pair = &all->of_pair[ds_triangle_at(DS_MAX(one, other), DS_MIN(one, other))];

    ds_arena arena = {0};
    ds_pair_side side;
    bool ok = ds_study_pair(run->study, run->models[m], run->models[peer], &arena, &side, err);
    for (size_t k = 0; ok && side.held.presence && k < side.width; k++)
        ds_moments_add(of_pair, side.held.presence[k]);

    ds_arena_free(&arena);
    return ok;
}

static bool read_presences(ds_store *store, void *context, ds_error *err)
{
    (void)store;
    const presences *all = context;
    const ds_run *run = all->run;
    for (size_t m = 0; m < run->model_count; m++) {
        for (size_t o = 0; o < run->model_count; o++) {
            bool counts = ds_run_pools_model(run, m) && ds_run_is_peer(run, m, o);
            if (counts && !add_presences(all, m, o, err))
                return false;
        }
    }
    return true;
}

/* The mean presence, and its one-sided p over the pairs of networks. */
static bool test_sharing(ds_run *run, ds_finding *shared)
{
    size_t pairs = ds_triangle_at(run->network_count, 0);
    presences all = {run, ds_new(run->arena, ds_moments, pairs, run->err)};
    if (!all.of_pair || !ds_store_read(run->study->store, read_presences, &all, run->err))
        return false;

    ds_moments means = {0};
    for (size_t pair = 0; pair < pairs; pair++)
        ds_moments_add(&means, ds_moments_mean(all.of_pair[pair]));

    double half = ds_paired_test(means).p / 2;
    *shared = ds_finding_of("presence", ds_moments_mean(means), "the mean over the pairs of networks");
    shared->p = means.mean > 0 ? half : 1 - half;
    shared->chance = 0;
    return true;
}

static bool report_untested(ds_run *run, const ds_table *dims, ds_dim_measure measure,
                            ds_dim_relation relation)
{
    relation.spearman = (ds_inferred){relation.spearman.value, NAN, NAN, NAN};
    relation.pearson = (ds_inferred){relation.pearson.value, NAN, NAN, NAN};
    if (!ds_report_dim_relation(run, dims, measure, &relation))
        return false;

    ds_run_note(run, "It also takes presence, which `dimscope compute` measures where there are more images "
                     "than dimensions in a model.");
    return true;
}

static bool report_relation(ds_run *run, const ds_rival *rival, const ds_table *dims)
{
    ds_crossing crossing;
    if (!ds_run_crossing(run, &crossing))
        return false;

    ds_dim_measure measure = {rival->column.name, rival->label, NULL};
    ds_paired pairs = {ds_run_pooled(run, dims, "universality"), ds_run_pooled(run, dims, measure.column)};
    ds_dim_relation relation;
    if (!ds_relate_dims(run, &crossing, pairs, &relation))
        return false;
    if (run->as_published || isnan(relation.spearman.p))
        return ds_report_dim_relation(run, dims, measure, &relation);

    ds_finding shared;
    if (!test_sharing(run, &shared))
        return false;
    if (isnan(shared.p))
        return report_untested(run, dims, measure, relation);

    ds_dim_relation_require(&relation, shared.p, shared.p);
    if (!ds_report_dim_relation(run, dims, measure, &relation))
        return false;

    const char *verdict = shared.p < DS_ALPHA ? "these do" : "these do not clearly";
    ds_run_note(run,
                "Noise alone relates the two, so the test also requires that the networks share dimensions, "
                "and %s: their mean presence is %s.",
                verdict, ds_run_finding(run, shared));
    return true;
}

bool ds_run_report_rival(ds_run *run, const ds_rival *rival)
{
    const char *column = rival->column.name;
    ds_table *models = ds_run_models_table(run, "models", "Each model's mean", &rival->column, 1);
    ds_table *dims = ds_run_dims_table(run, "dims", "Every dimension", &rival->column, 1);
    if (!models || !dims)
        return false;

    for (size_t m = 0; m < run->model_count; m++)
        ds_set_number(models, m, column,
                      ds_mean(rival->scores + run->first_dim[m], run->models[m]->fit->width));
    for (size_t i = 0; i < run->dim_count; i++)
        ds_set_number(dims, i, column, rival->scores[i]);

    if (!report_relation(run, rival, dims))
        return false;

    ds_finding mean = ds_finding_of("mean", ds_mean(ds_run_pooled(run, dims, column), run->dim_count),
                                    ds_run_text(run, "of %s, over all dimensions", column));
    mean.chance = rival->chance;
    if (!isnan(mean.value))
        ds_run_note(run, "%s has a mean of %s.", rival->label, ds_run_finding(run, mean));
    ds_run_show_chance(run, column, mean);
    ds_run_note_unpooled(run);
    return true;
}

/* Statistics across models. */
#include <math.h>
#include <string.h>

#include "analysis/common/across.h"
#include "table/stats.h"

double *ds_run_network_means(ds_run *run, const double *per_model)
{
    ds_moments *sums = ds_new(run->arena, ds_moments, run->network_count, run->err);
    double *means = sums ? ds_new(run->arena, double, run->network_count, run->err) : NULL;
    for (size_t m = 0; means && m < run->model_count; m++)
        ds_moments_add(&sums[run->network_of[m]], per_model[m]);
    for (size_t n = 0; means && n < run->network_count; n++)
        means[n] = ds_moments_mean(sums[n]);
    return means;
}

bool ds_run_peer_weights(const ds_run *run, size_t m, const bool *allowed, double *weights)
{
    /* Networks are numbered by their first models, so none has a number above those of its models. The front
     * of `weights` can thus count each network's peers, and be overwritten from the back. */
    size_t networks = 0;
    memset(weights, 0, run->model_count * sizeof *weights);
    for (size_t o = 0; o < run->model_count; o++)
        if (ds_run_is_peer(run, m, o) && (!allowed || allowed[o]))
            networks += weights[run->network_of[o]]++ == 0;
    for (size_t o = run->model_count; o-- > 0;) {
        bool counts = ds_run_is_peer(run, m, o) && (!allowed || allowed[o]);
        weights[o] = counts ? 1 / (weights[run->network_of[o]] * (double)networks) : 0;
    }
    return networks > 0;
}

bool ds_run_is_peer(const ds_run *run, size_t m, size_t other)
{
    return run->network_of[other] != run->network_of[m] && !run->models[other]->record->outside;
}

bool ds_run_need_peers(const ds_run *run)
{
    for (size_t m = 0; m < run->model_count; m++)
        for (size_t o = 0; o < run->model_count; o++)
            if (ds_run_is_peer(run, m, o))
                return true;
    return ds_fail(run->err,
                   "analyze %s needs models of two networks, one of them in the reference set; see "
                   "`dimscope reference add MODEL`",
                   run->request->analysis->name);
}

bool ds_relate(const double *x, const double *y, size_t count, ds_relation *relation, ds_error *err)
{
    ds_correlation pearson = ds_pearson(x, y, count), spearman;
    *relation = (ds_relation){pearson.count, NAN, NAN, NAN, NAN};
    if (pearson.count < 3)
        return true;
    if (!ds_spearman(x, y, count, &spearman, err))
        return false;
    *relation = (ds_relation){pearson.count, pearson.r, ds_correlation_p(pearson.r, pearson.count),
                              spearman.r, ds_correlation_p(spearman.r, spearman.count)};
    return true;
}

bool ds_run_relate_models(ds_run *run, const double *x, const double *y, ds_relation *relation)
{
    size_t count = run->model_count;
    double *both = ds_new(run->arena, double, 2 * count, run->err);
    if (!both)
        return false;
    for (size_t m = 0; m < count; m++) {
        both[m] = isnan(y[m]) ? NAN : x[m];
        both[count + m] = isnan(x[m]) ? NAN : y[m];
    }
    const double *x_means = ds_run_network_means(run, both),
                 *y_means = ds_run_network_means(run, both + count);
    return x_means && y_means && ds_relate(x_means, y_means, run->network_count, relation, run->err);
}

const char *ds_run_unit(const ds_run *run)
{
    return run->network_count < run->model_count ? "networks" : "models";
}

void ds_put_relation(ds_table *table, const ds_relation *relation)
{
    DS_PUT_NUMBERS(table, (double)relation->count, relation->spearman, relation->spearman_p,
                   relation->pearson, relation->pearson_p);
}

bool ds_run_against_universality(ds_run *run, const ds_table *table, const char *column, const char *label)
{
    bool of_dims = ds_table_find(table, "dim") != DS_NONE;
    const double *x = ds_run_numbers(run, table, "universality"), *y = ds_run_numbers(run, table, column);
    ds_relation relation;
    if (!x || !y ||
        !(of_dims ? ds_relate(x, y, table->row_count, &relation, run->err)
                  : ds_run_relate_models(run, x, y, &relation)))
        return false;
    if (relation.count < 3)
        return true;
    if (!run->correlations && !(run->correlations = ds_table_new(
                                    run->arena,
                                    DS_COLUMNS(DS_TEXT("column", "what is set against universality"),
                                               DS_TEXT("over", "what a point is"), DS_RELATION_COLUMNS),
                                    run->err)))
        return false;
    const char *unit = of_dims ? "dimensions" : ds_run_unit(run);
    ds_table_add_row(run->correlations);
    ds_table_put_text(run->correlations, column);
    ds_table_put_text(run->correlations, unit);
    ds_put_relation(run->correlations, &relation);
    const char *title = ds_run_text(run, "%s against universality", label);
    ds_run_note(run, "%s, over %s %s: ρ = %s (%s), r = %s (%s).", title, ds_count_text(relation.count).text,
                unit, ds_shown(relation.spearman).text, ds_shown_p(relation.spearman_p).text,
                ds_shown(relation.pearson).text, ds_shown_p(relation.pearson_p).text);
    ds_run_chart(
        run, column, table,
        (ds_chart){.kind = DS_CHART_SCATTER,
                   .title = title,
                   .note = of_dims ? NULL
                                   : ds_run_text(run, "r = %s (%s) over %s", ds_shown(relation.pearson).text,
                                                 ds_shown_p(relation.pearson_p).text, unit),
                   .x = {"universality", of_dims ? "Universality" : "Model universality"},
                   .y = {column, label},
                   .names = of_dims ? NULL : "model",
                   .trend = of_dims || run->network_count == run->model_count});
    return true;
}

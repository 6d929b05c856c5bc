/* Whether the order of models holds without each one's own family. */
#include <math.h>

#include "analysis/common/metadata.h"
#include "analysis/common/order.h"
#include "table/stats.h"

enum { CHANCE_SHUFFLES = 200 };

typedef struct {
    const char *column;
    double *likeness;
    double *across; /* the same, but NaN unless the two are of different families */
    double *without;
} families;

static bool score_without_family(ds_run *run, families *f)
{
    size_t count = run->model_count;
    ds_groups groups;
    if (!ds_run_groups(run, f->column, &groups))
        return false;

    bool *is_unrelated = ds_few(run->arena, bool, count);
    double *weights = ds_few(run->arena, double, count);

    f->without = ds_few(run->arena, double, count);
    f->across = ds_new(run->arena, double, (count * count), run->err);
    if (!f->across)
        return false;

    for (size_t m = 0; m < count; m++) {
        for (size_t o = 0; o < count; o++) {
            bool both_known = groups.of_model[m] != DS_NONE && groups.of_model[o] != DS_NONE;
            is_unrelated[o] = both_known && groups.of_model[m] != groups.of_model[o];
            f->across[m * count + o] = is_unrelated[o] ? f->likeness[m * count + o] : NAN;
        }

        ds_run_peer_weights(run, m, is_unrelated, weights);
        f->without[m] = ds_weighted_mean(f->likeness + m * count, weights, count);
    }

    if (isnan(ds_mean(f->without, count)))
        return ds_fail(run->err, "analyze family needs models with two or more values of %s", f->column);
    return true;
}

/* A member's mean in `all`, over the pairs that `some` has. */
static double mean_within(const ds_pair_table *all, const ds_pair_table *some, size_t member)
{
    ds_moments sum = {0};
    for (size_t at = member * all->size; at < (member + 1) * all->size; at++)
        if (!isnan(some->scores[at]))
            ds_moments_add(&sum, all->scores[at]);
    return ds_moments_mean(sum);
}

/* The one mean is part of the other, so ρ is high even when the pairs' scores are dealt out at random. */
static bool find_chance(ds_run *run, const families *f, double *chance)
{
    ds_pair_table all, across;
    if (!ds_run_network_pairs(run, f->likeness, &all) || !ds_run_network_pairs(run, f->across, &across))
        return false;

    double *full = ds_few(run->arena, double, all.size);
    double *without = ds_few(run->arena, double, all.size);
    ds_random random = ds_random_start(0, 0);
    ds_moments rho = {0};

    for (int i = 0; i < CHANCE_SHUFFLES; i++) {
        ds_pair_table_shuffle(&all, &random);
        for (size_t n = 0; n < all.size; n++) {
            full[n] = ds_pair_table_mean(&all, n);
            without[n] = mean_within(&all, &across, n);
        }

        ds_correlation shuffled;
        if (!ds_spearman(full, without, all.size, &shuffled, run->err))
            return false;
        ds_moments_add(&rho, shuffled.r);
    }

    *chance = ds_moments_mean(rho);
    return true;
}

static bool test_agreement(ds_run *run, const families *f, ds_relation *relation, ds_finding *order)
{
    if (!ds_run_relate_models(run, ds_run_universalities(run), f->without, relation))
        return false;
    if (isnan(relation->spearman))
        return ds_fail(run->err,
                       "analyze family needs 3 %s that vote, and differ in universality without their own %s "
                       "(has %zu)",
                       ds_run_unit(run), f->column, relation->count);

    if (!ds_run_test_order(run, f->across, order))
        return false;
    ds_relation_require(relation, order->p);

    /* That interval is for measures that share no noise. */
    relation->low = NAN;
    relation->high = NAN;
    return true;
}

static void report(ds_run *run, const families *f, const ds_relation *relation, double chance,
                   const ds_table *models)
{
    ds_finding rho = ds_finding_of("rho", relation->spearman, "Spearman's rank correlation over networks");
    rho.p = relation->spearman_p;
    rho.chance = chance;

    const char *label = ds_run_text(run, "Universality without a model's own %s", f->column);
    const char *value = ds_run_finding(run, rho);
    const char *count = ds_run_count(run, "n", relation->count, "networks in that");
    ds_run_note(run, "%s %s the full one: ρ = %s over %s %s.", label, ds_relation_verdict(relation), value,
                count, ds_run_unit(run));

    ds_chart chart = {.title = label,
                      .x = {"universality", "Universality"},
                      .y = {"without_family", label},
                      .color = "family",
                      .diagonal = true};
    if (!isnan(chance))
        chart.note = ds_run_text(run, "ρ by chance = %.2f", chance);
    ds_run_relation_chart(run, "family", models, chart, relation);
}

bool ds_analyze_family(ds_run *run)
{
    ds_table *overall =
        ds_run_table(run, "overall", "Agreement with the full set", DS_COLUMNS(DS_RELATION_COLUMNS));
    ds_table *models =
        ds_run_models_table(run, "models", "Each model",
                            DS_COLUMNS(DS_TEXT("family", "its value in the column"),
                                       DS_NUMBER("without_family", "its universality among the others")));
    if (!overall || !models)
        return false;

    families f = {.column = ds_request_text(run->request, "by"), .likeness = ds_run_all_likeness(run)};
    if (!f.likeness || !ds_run_need_matches(run, f.likeness))
        return false;
    if (!score_without_family(run, &f))
        return false;

    size_t family_column = ds_table_find(models, "family");
    for (size_t m = 0; m < run->model_count; m++) {
        ds_table_set_text(models, m, family_column, ds_model_metadata(run->models[m]->record, f.column));
        ds_set_number(models, m, "without_family", f.without[m]);
    }

    ds_relation relation;
    ds_finding order = {0};
    double chance = NAN;
    if (!test_agreement(run, &f, &relation, &order))
        return false;
    if (!run->as_published && !find_chance(run, &f, &chance))
        return false;

    ds_table_add_row(overall);
    ds_put_relation(overall, &relation);
    report(run, &f, &relation, chance, models);
    ds_run_note_order(run, order);
    ds_run_note_untested(run);
    return true;
}

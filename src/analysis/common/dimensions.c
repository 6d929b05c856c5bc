#include "analysis/common/dimensions.h"

#include <math.h>

#include "table/stats.h"

enum { LEAST_POINTS = 3 };

/* Of the values whose points have the other value too. */
static double *rank_complete(const double *values, const double *others, size_t count, ds_arena *arena,
                             ds_error *err)
{
    double *ranks = ds_few(arena, double, count);
    for (size_t i = 0; i < count; i++)
        ranks[i] = isnan(others[i]) ? NAN : values[i];
    return ds_ranks(ranks, count, ranks, err) ? ranks : NULL;
}

static ds_inferred correlate(const ds_run *run, const ds_crossing *crossing, ds_paired pairs,
                             ds_arena *scratch)
{
    if (!run->as_published)
        return ds_crossed_correlation(crossing, pairs, scratch);

    ds_correlation plain = ds_pearson(pairs.x, pairs.y, crossing->count);
    return (ds_inferred){plain.r, NAN, NAN, ds_correlation_p(plain.r, plain.count)};
}

bool ds_relate_dims(ds_run *run, const ds_crossing *crossing, ds_paired pairs, ds_dim_relation *relation)
{
    const ds_inferred unknown = {NAN, NAN, NAN, NAN};
    *relation = (ds_dim_relation){ds_pearson(pairs.x, pairs.y, run->dim_count).count, unknown, unknown};
    if (relation->count < LEAST_POINTS)
        return true;

    ds_arena scratch = {0};
    ds_paired ranks = {rank_complete(pairs.x, pairs.y, run->dim_count, &scratch, run->err),
                       rank_complete(pairs.y, pairs.x, run->dim_count, &scratch, run->err)};
    bool ok = ranks.x && ranks.y;
    if (ok) {
        relation->spearman = correlate(run, crossing, ranks, &scratch);
        relation->pearson = correlate(run, crossing, pairs, &scratch);
    }
    ds_arena_free(&scratch);
    return ok;
}

static void require(ds_inferred *correlation, double p)
{
    if (isnan(p) || isnan(correlation->p))
        return;

    correlation->p = fmax(correlation->p, p);
    if (p < DS_ALPHA)
        return;

    correlation->low = fmin(correlation->low, 0);
    correlation->high = fmax(correlation->high, 0);
}

void ds_dim_relation_require(ds_dim_relation *relation, double rho_p, double r_p)
{
    require(&relation->spearman, rho_p);
    require(&relation->pearson, r_p);
}

ds_finding ds_finding_from(const char *measure, ds_inferred inferred, const char *meaning)
{
    ds_finding finding = ds_finding_of(measure, inferred.value, meaning);
    finding.low = inferred.low;
    finding.high = inferred.high;
    finding.p = inferred.p;
    return finding;
}

static bool add_row(ds_run *run, const char *column, const ds_dim_relation *relation)
{
    if (!run->correlations)
        run->correlations = ds_table_new(
            run->arena,
            DS_COLUMNS(DS_TEXT("column", "what is set against universality"),
                       DS_TEXT("over", "what a point is"), DS_INTEGER("n", "the number of points"),
                       DS_NUMBER("rho", "Spearman's rank correlation"),
                       DS_SMALL_NUMBER("rho_p", "its two-sided p"), DS_NUMBER("r", "Pearson's correlation"),
                       DS_SMALL_NUMBER("r_p", "its two-sided p"),
                       DS_NUMBER("rho_low", "the lower end of rho's 95% interval"),
                       DS_NUMBER("rho_high", "its upper end")),
            run->err);
    if (!run->correlations)
        return false;

    ds_inferred rho = relation->spearman, r = relation->pearson;
    ds_table_add_row(run->correlations);
    ds_table_put_text(run->correlations, column);
    ds_table_put_text(run->correlations, "dimensions");
    DS_PUT_NUMBERS(run->correlations, (double)relation->count, rho.value, rho.p, r.value, r.p, rho.low,
                   rho.high);
    return true;
}

static const char *name_for(ds_run *run, const char *stem, ds_dim_measure measure)
{
    return ds_run_text(run, "%s%s", stem, measure.suffix ? measure.suffix : "");
}

static const char *state(ds_run *run, const char *stem, const char *kind, ds_dim_measure measure,
                         ds_inferred correlation)
{
    const char *meaning = ds_run_text(run, "%s correlation of %s with universality", kind, measure.column);
    ds_finding finding = ds_finding_from(name_for(run, stem, measure), correlation, meaning);
    finding.chance = 0;
    return ds_run_finding(run, finding);
}

static const char *verdict(ds_inferred rho)
{
    if (isnan(rho.p))
        return "against";
    if (rho.p >= DS_ALPHA)
        return "shows no clear relation to";
    return rho.value > 0 ? "rises with" : "falls with";
}

static const char *chart_note(ds_run *run, const ds_dim_relation *relation)
{
    ds_inferred rho = relation->spearman;
    const char *test = "";
    if (!isnan(rho.low))
        test = ds_run_text(run, " [%.2f, %.2f], %s", rho.low, rho.high, ds_shown_p(rho.p).text);
    return ds_run_text(run, "ρ = %.2f%s, n = %s", rho.value, test, ds_count_text(relation->count).text);
}

bool ds_report_dim_relation(ds_run *run, const ds_table *table, ds_dim_measure measure,
                            const ds_dim_relation *relation)
{
    if (relation->count >= LEAST_POINTS && !add_row(run, measure.column, relation))
        return false;

    const char *title = ds_run_text(run, "%s against universality", measure.label);
    if (isnan(relation->spearman.value)) {
        ds_run_withhold(run, title, "three dimensions that differ in both");
        return true;
    }

    const char *rho = state(run, "rho", "Spearman's", measure, relation->spearman);
    const char *r = state(run, "r", "Pearson's", measure, relation->pearson);
    const char *dims =
        ds_run_count(run, name_for(run, "dims", measure), relation->count, "how many dimensions have both");
    ds_run_note(run, "%s %s universality, over %s dimensions: ρ = %s; r = %s.", measure.label,
                verdict(relation->spearman), dims, rho, r);
    if (!run->as_published && isnan(relation->spearman.low))
        ds_run_withhold(run, "A test of that", "three networks that vote, and three distinct concepts");

    if (table)
        ds_run_chart(run, measure.column, table,
                     (ds_chart){.kind = DS_CHART_SCATTER,
                                .title = title,
                                .note = run->as_published ? NULL : chart_note(run, relation),
                                .x = {"universality", "Universality"},
                                .y = {measure.column, measure.label},
                                .trend = run->as_published});
    return true;
}

bool ds_run_dims_against_universality(ds_run *run, const ds_table *table, const ds_dim_measure *measures,
                                      size_t count)
{
    ds_crossing crossing;
    if (!ds_table_check(table, run->err) || !ds_run_crossing(run, &crossing))
        return false;

    const double *u = ds_run_pooled(run, table, "universality");
    for (size_t i = 0; i < count; i++) {
        ds_paired pairs = {u, ds_run_pooled(run, table, measures[i].column)};
        ds_dim_relation relation;
        if (!ds_relate_dims(run, &crossing, pairs, &relation))
            return false;
        if (!ds_report_dim_relation(run, table, measures[i], &relation))
            return false;
    }

    ds_run_note_unpooled(run);
    return true;
}

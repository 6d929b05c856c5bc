/* Whether the order of models holds with other peers, at other ranks, and on other images. */
#include <math.h>
#include <string.h>
#include <strings.h>

#include "analysis/common/across.h"
#include "analysis/common/binning.h"
#include "analysis/common/pairs.h"
#include "base/file.h"
#include "base/random.h"
#include "table/stats.h"

typedef struct {
    double *likeness; /* models × models */
    double *weights;
    bool *allowed;
} peers;

static bool load_peers(ds_run *run, peers *p)
{
    size_t count = run->model_count;
    bool ok = (p->likeness = ds_new(run->arena, double, (count * count), run->err)) &&
              (p->weights = ds_new(run->arena, double, count, run->err)) &&
              (p->allowed = ds_new(run->arena, bool, count, run->err));
    for (size_t m = 0; ok && m < count; m++) {
        ok = ds_run_likeness(run, m, p->likeness + m * count);
        for (size_t o = 0; ok && o < count; o++)
            if (ds_run_is_peer(run, m, o) && isnan(p->likeness[m * count + o]))
                ok = ds_fail(run->err, "%s and %s are not matched yet; see `dimscope compute`",
                             run->models[m]->name, run->models[o]->name);
    }
    return ok;
}

/* U from the allowed peers alone, or NaN if there are none. */
static double universality_among(const ds_run *run, const peers *p, size_t m)
{
    if (!ds_run_peer_weights(run, m, p->allowed, p->weights))
        return NAN;
    double sum = 0;
    for (size_t o = 0; o < run->model_count; o++)
        if (p->weights[o] > 0)
            sum += p->weights[o] * p->likeness[m * run->model_count + o];
    return sum;
}

typedef struct {
    peers peers;
    uint32_t *networks; /* those of the reference set; a draw is the first `size` after a shuffle */
    size_t count, size;
    double *full, *inside; /* per drawn network */
    ds_moments *of_model;  /* over all draws */
} sampler;

static bool draw_once(const ds_run *run, sampler *s, ds_random *random, ds_relation *relation)
{
    ds_random_shuffle(random, s->networks, s->count);
    memset(s->peers.allowed, 0, run->model_count * sizeof(bool));
    for (size_t i = 0; i < s->size; i++)
        for (size_t m = 0; m < run->model_count; m++)
            s->peers.allowed[m] |= run->network_of[m] == s->networks[i] && !run->models[m]->record->outside;
    for (size_t i = 0; i < s->size; i++) {
        ds_moments full = {0}, inside = {0};
        for (size_t m = 0; m < run->model_count; m++) {
            if (run->network_of[m] != s->networks[i] || !s->peers.allowed[m])
                continue;
            double u = universality_among(run, &s->peers, m);
            ds_moments_add(&inside, u);
            ds_moments_add(&s->of_model[m], u);
            ds_moments_add(&full, run->models[m]->universality);
        }
        s->full[i] = full.mean;
        s->inside[i] = inside.mean;
    }
    return ds_relate(s->full, s->inside, s->size, relation, run->err);
}

static bool start_sampler(ds_run *run, sampler *s)
{
    if (!(s->networks = ds_new(run->arena, uint32_t, run->network_count, run->err)) ||
        !(s->full = ds_new(run->arena, double, run->network_count, run->err)) ||
        !(s->inside = ds_new(run->arena, double, run->network_count, run->err)) ||
        !(s->of_model = ds_new(run->arena, ds_moments, run->model_count, run->err)))
        return false;
    for (size_t n = 0; n < run->network_count; n++) {
        size_t m = 0;
        while (m < run->model_count && (run->network_of[m] != n || run->models[m]->record->outside))
            m++;
        if (m < run->model_count)
            s->networks[s->count++] = (uint32_t)n;
    }
    if (s->count < 4)
        return ds_fail(run->err, "analyze subsample needs 4 %s in the reference set (has %zu)",
                       ds_run_unit(run), s->count);
    s->size = (size_t)fmax(3, floor(ds_request_number(run->request, "share") * (double)s->count + 1e-9));
    return load_peers(run, &s->peers);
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
    sampler s = {0};
    if (!overall || !models || !draws || !start_sampler(run, &s))
        return false;
    ds_random random = ds_random_start(ds_run_seed(run), 0);
    for (size_t d = 0, count = (size_t)ds_request_number(run->request, "draws"); d < count; d++) {
        ds_relation relation;
        if (!draw_once(run, &s, &random, &relation) ||
            !ds_progress_report(run->resources.progress, (double)d / (double)count, run->err,
                                "drawing models"))
            return false;
        ds_table_add_row(draws);
        ds_table_put_number(draws, relation.spearman);
    }
    ds_sorted rho;
    if (!ds_run_sorted(run, draws, "rho", &rho))
        return false;
    if (!rho.count)
        return ds_fail(run->err, "analyze subsample needs models that differ in universality");
    double median = ds_sorted_at(rho, 0.5), low = ds_sorted_at(rho, 0.025), high = ds_sorted_at(rho, 0.975);
    ds_table_add_row(overall);
    DS_PUT_NUMBERS(overall, (double)rho.count, (double)s.size, median, low, high);
    ds_run_note(
        run,
        "In draws of %zu of %zu %s, the median ρ with the full universality is %s (95%% within %s to %s).",
        s.size, s.count, ds_run_unit(run), ds_shown(median).text, ds_shown(low).text, ds_shown(high).text);
    for (size_t m = 0; m < run->model_count; m++)
        ds_set_number(models, m, "subsampled", ds_moments_mean(s.of_model[m]));
    ds_run_chart(run, "subsampled", models,
                 (ds_chart){.kind = DS_CHART_SCATTER,
                            .title = "Universality among fewer models",
                            .note = ds_run_text(run, "median ρ of a draw = %s", ds_shown(median).text),
                            .x = {"universality", "Universality (all models)"},
                            .y = {"subsampled", "Universality (mean over draws)"},
                            .diagonal = true});
    ds_run_chart(run, "draws", draws,
                 (ds_chart){.kind = DS_CHART_HISTOGRAM,
                            .title = "Each draw",
                            .x = {"rho", "Spearman's ρ with the full set"}});
    return true;
}

/* Goes on filling the newest row of `overall` with the relation of `other` to U. */
static bool relate_to_full(ds_run *run, const double *other, const char *what, ds_table *overall,
                           ds_relation *relation)
{
    double *u = ds_new(run->arena, double, run->model_count, run->err);
    for (size_t m = 0; u && m < run->model_count; m++)
        u[m] = run->models[m]->universality;
    if (!u || !ds_run_relate_models(run, u, other, relation))
        return false;
    ds_put_relation(overall, relation);
    if (isnan(relation->spearman))
        return ds_fail(run->err, "analyze %s needs 3 %s that differ in universality %s (has %zu)",
                       run->request->analysis->name, ds_run_unit(run), what, relation->count);
    ds_run_note(run, "Universality %s agrees with ρ = %s (%s) over %zu %s.", what,
                ds_shown(relation->spearman).text, ds_shown_p(relation->spearman_p).text, relation->count,
                ds_run_unit(run));
    return true;
}

static ds_chart agreement_chart(ds_run *run, const char *column, const char *what,
                                const ds_relation *relation)
{
    const char *label = ds_run_text(run, "Universality %s", what);
    return (ds_chart){
        .kind = DS_CHART_SCATTER,
        .title = label,
        .note = ds_run_text(run, "ρ = %s, n = %zu", ds_shown(relation->spearman).text, relation->count),
        .x = {"universality", "Universality"},
        .y = {column, label},
        .diagonal = true};
}

bool ds_analyze_family(ds_run *run)
{
    const char *by = ds_request_text(run->request, "by"),
               *what = ds_run_text(run, "without a model's own %s", by);
    ds_table *overall =
        ds_run_table(run, "overall", "Agreement with the full set", DS_COLUMNS(DS_RELATION_COLUMNS));
    ds_table *models =
        ds_run_models_table(run, "models", "Each model",
                            DS_COLUMNS(DS_TEXT("family", "its value in the column"),
                                       DS_NUMBER("without_family", "its universality among the others")));
    const char **families = ds_new(run->arena, const char *, run->model_count, run->err);
    double *without = ds_new(run->arena, double, run->model_count, run->err);
    peers p;
    if (!overall || !models || !families || !without || !load_peers(run, &p))
        return false;
    for (size_t m = 0; m < run->model_count; m++)
        families[m] = ds_model_metadata(run->models[m]->record, by);
    for (size_t m = 0; m < run->model_count; m++) {
        for (size_t o = 0; o < run->model_count; o++)
            p.allowed[o] = families[m] && families[o] && strcasecmp(families[m], families[o]) != 0;
        without[m] = universality_among(run, &p, m);
        ds_table_set_text(models, m, ds_table_find(models, "family"), families[m]);
        ds_set_number(models, m, "without_family", without[m]);
    }
    if (isnan(ds_mean(without, run->model_count)))
        return ds_fail(run->err, "analyze family needs models with two or more values of %s", by);
    ds_relation relation;
    ds_table_add_row(overall);
    if (!relate_to_full(run, without, what, overall, &relation))
        return false;
    ds_chart chart = agreement_chart(run, "without_family", what, &relation);
    chart.color = "family";
    ds_run_chart(run, "family", models, chart);
    return true;
}

/* Another snapshot's U against the run's: a row of `overall`, a column of `models` and a chart. */
static bool compare_studies(ds_run *run, const ds_study *other, const char *column, const char *what,
                            ds_table *overall, ds_table *models)
{
    double *u = ds_new(run->arena, double, run->model_count, run->err);
    if (!u)
        return false;
    size_t c = ds_table_add_column(
        models, &(ds_column)DS_NUMBER(column, ds_run_text(run, "its universality %s", what)));
    size_t stale = 0;
    for (size_t m = 0; m < run->model_count; m++) {
        const ds_model *twin = ds_study_find(other, run->models[m]->name);
        u[m] = twin ? ds_current_universality(twin) : NAN;
        stale += twin && !isnan(u[m]) && (twin->fit_stale || twin->scores_stale);
        ds_table_set_number(models, m, c, u[m]);
    }
    ds_relation relation;
    ds_table_add_row(overall);
    DS_PUT_NUMBERS(overall, (double)run->study->rank, (double)other->rank);
    if (!relate_to_full(run, u, what, overall, &relation))
        return false;
    if (stale)
        ds_run_note(run,
                    "The fits or scores of %zu of the models %s are stale: `dimscope compute --rank %zu` "
                    "renews them.",
                    stale, what, other->rank);
    ds_run_chart(run, column, models, agreement_chart(run, column, what, &relation));
    return true;
}

static bool start_comparison(ds_run *run, ds_table **overall, ds_table **models)
{
    *overall = ds_run_table(run, "overall", "Agreement in universality",
                            DS_COLUMNS(DS_INTEGER("rank", "of this study"),
                                       DS_INTEGER("other_rank", "of the other"), DS_RELATION_COLUMNS));
    *models = ds_run_models_table(run, "models", "Each model", NULL, 0);
    return *overall && *models;
}

static size_t count_shared(const ds_run *run, const ds_study *other)
{
    size_t count = 0;
    for (size_t m = 0; m < run->model_count; m++) {
        const ds_model *twin = ds_study_find(other, run->models[m]->name);
        count += twin && !isnan(ds_current_universality(twin));
    }
    return count;
}

bool ds_analyze_ranks(ds_run *run)
{
    ds_table *overall, *models;
    bool ok = start_comparison(run, &overall, &models);
    for (size_t i = 0; ok && i < run->study->rank_count; i++) {
        size_t rank = run->study->ranks[i];
        if (rank == run->study->rank)
            continue;
        ds_study *other = ds_study_load(run->study->store, rank, run->err);
        ok = other && (count_shared(run, other) < 3 ||
                       compare_studies(run, other, ds_run_text(run, "rank_%zu", rank),
                                       ds_run_text(run, "at rank %zu", rank), overall, models));
        ds_study_free(other);
    }
    return ok && (overall->row_count || ds_fail(run->err, "analyze ranks needs 3 models with scores at a "
                                                          "second rank; see `dimscope compute --rank R`"));
}

bool ds_analyze_stores(ds_run *run)
{
    const char *path = ds_request_text(run->request, "with");
    if (ds_is_same_file(path, ds_store_path(run->study->store)))
        return ds_fail_usage(run->err, "%s is this store; --with takes another", path);
    ds_store *store = ds_store_open(path, DS_READ, run->resources.progress, run->err);
    ds_study *other = store ? ds_study_load(store, run->study->rank, run->err) : NULL;
    if (other && !count_shared(run, other)) {
        ds_study_free(other);
        other = ds_study_load(store, 0, run->err);
    }
    ds_table *overall, *models;
    bool ok = other && start_comparison(run, &overall, &models) &&
              compare_studies(run, other, "other_store", ds_run_text(run, "in %s", ds_real_name(path).text),
                              overall, models);
    ds_study_free(other);
    ds_store_close(store);
    return ok;
}

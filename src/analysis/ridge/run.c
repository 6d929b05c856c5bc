/* Other ways to ask whether a dimension is in another model: the best match, the cone, and regression. */
#include <math.h>
#include <string.h>

#include "analysis/common/across.h"
#include "analysis/common/pairs.h"
#include "base/hash.h"
#include "math/linkage.h"
#include "math/nnls.h"
#include "math/ridge.h"
#include "table/stats.h"

/* The tables and chart of a score of each dimension. */
static bool report(ds_run *run, const ds_column *column, const char *label, const double *scores)
{
    ds_table *models = ds_run_models_table(run, "models", "Each model's mean", column, 1);
    ds_table *dims = ds_run_dims_table(run, "dims", "Every dimension", column, 1);
    if (!models || !dims)
        return false;
    for (size_t m = 0; m < run->model_count; m++)
        ds_set_number(models, m, column->name,
                      ds_mean(scores + run->first_dim[m], run->models[m]->fit->width));
    for (size_t i = 0; i < run->dim_count; i++)
        ds_set_number(dims, i, column->name, scores[i]);
    return ds_run_against_universality(run, dims, column->name, label);
}

enum { MOST_PICKS = 6 };

typedef struct {
    const ds_run *run;
    const float *cosines;
    double *scores;                  /* per dimension */
    size_t (*picks)[MOST_PICKS + 1]; /* per model: how many of its peers' dimensions it picked how often */
} survey;

static double cosine(const survey *s, size_t i, size_t j)
{
    return i == j ? 1 : s->cosines[ds_triangle_at(DS_MAX(i, j), DS_MIN(i, j))];
}

/* Each peer's weight, with model m's scores set to 0, or to NaN if it has no peer. */
static double *start_model(const survey *s, size_t m, ds_arena *arena, ds_error *err)
{
    double *weights = ds_new(arena, double, s->run->model_count, err);
    if (weights && !ds_run_peer_weights(s->run, m, NULL, weights))
        for (size_t i = s->run->first_dim[m]; i < s->run->first_dim[m + 1]; i++)
            s->scores[i] = NAN;
    return weights;
}

static bool match_greedily(void *context, size_t m, ds_arena *arena, ds_error *err)
{
    const survey *s = context;
    const size_t *first = s->run->first_dim;
    const double *weights = start_model(s, m, arena, err);
    size_t *picked = ds_new(arena, size_t, s->run->dim_count, err);
    for (size_t o = 0; weights && picked && o < s->run->model_count; o++) {
        if (weights[o] == 0)
            continue;
        for (size_t i = first[m]; i < first[m + 1]; i++) {
            size_t best = first[o];
            for (size_t j = first[o]; j < first[o + 1]; j++)
                best = cosine(s, i, j) > cosine(s, i, best) ? j : best;
            s->scores[i] += weights[o] * fmin(1, pow(cosine(s, i, best), 2));
            picked[best] += cosine(s, i, best) > 0;
        }
        for (size_t j = first[o]; j < first[o + 1]; j++)
            s->picks[m][DS_MIN(picked[j], (size_t)MOST_PICKS)]++;
    }
    return weights && picked;
}

static bool project_on_cones(void *context, size_t m, ds_arena *arena, ds_error *err)
{
    const survey *s = context;
    const size_t *first = s->run->first_dim, widest = s->run->widest;
    const double *weights = start_model(s, m, arena, err);
    double *gram = ds_new(arena, double, (widest * (widest + 2)), err);
    ds_nnls *nnls = ds_nnls_new(widest, arena, err);
    if (!weights || !gram || !nnls)
        return false;
    double *products = gram + widest * widest, *x = products + widest;
    for (size_t o = 0; o < s->run->model_count; o++) {
        size_t width = first[o + 1] - first[o];
        if (weights[o] == 0)
            continue;
        for (size_t j = 0; j < width * width; j++)
            gram[j] = cosine(s, first[o] + j / width, first[o] + j % width);
        for (size_t i = first[m]; i < first[m + 1]; i++) {
            for (size_t j = 0; j < width; j++)
                products[j] = cosine(s, i, first[o] + j);
            s->scores[i] += weights[o] * fmin(1, ds_nnls_solve(nnls, width, gram, products, x));
        }
    }
    return true;
}

/* `share` of the time goes to the cosines. */
static bool run_survey(ds_run *run, survey *s, ds_run_task *task, double share)
{
    ds_progress before = ds_progress_part(run->resources.progress, 0, share);
    ds_progress after = ds_progress_part(run->resources.progress, share, 1);
    ds_arena scratch = {0};
    s->run = run;
    bool ok = ds_run_need_peers(run) && (s->scores = ds_new(run->arena, double, run->dim_count, run->err)) &&
              (s->cosines = ds_run_cosines(run, false, 1, &before, &scratch)) &&
              ds_run_tasks(run, run->model_count, task, s, &after, "scoring dimensions");
    ds_arena_free(&scratch);
    return ok;
}

bool ds_analyze_cone(ds_run *run)
{
    survey s = {0};
    return run_survey(run, &s, project_on_cones, 0.4) &&
           report(
               run,
               &(ds_column)DS_NUMBER("cone", "the share that a non-negative sum of another model's explains"),
               "Cone score", s.scores);
}

bool ds_analyze_greedy(ds_run *run)
{
    survey s = {.picks = ds_arena_alloc(run->arena, run->model_count, sizeof *s.picks, run->err)};
    if (!s.picks || !run_survey(run, &s, match_greedily, 0.95))
        return false;
    double counts[MOST_PICKS + 1] = {0}, all = 0;
    for (size_t m = 0; m < run->model_count; m++)
        for (size_t times = 0; times <= MOST_PICKS; times++) {
            counts[times] += (double)s.picks[m][times];
            all += (double)s.picks[m][times];
        }
    ds_run_note(run, "Under greedy matching, %s of a source model's dimensions are never picked.",
                ds_shown_percent(counts[0] / all).text);
    ds_run_measure(run, "never_picked", counts[0] / all,
                   "the share of source dimensions that are no one's best match");
    if (!report(run, &(ds_column)DS_NUMBER("greedy", "the best cos2 in another model"), "Greedy score",
                s.scores))
        return false;
    ds_table *picks = ds_run_table(run, "picks", "How often a source dimension is the best match",
                                   DS_COLUMNS(DS_TEXT("times", "within one pair of models"),
                                              DS_NUMBER("share", "of source dimensions")));
    if (!picks)
        return false;
    for (size_t times = 0; times <= MOST_PICKS; times++) {
        ds_table_add_row(picks);
        ds_table_put_text(picks, ds_run_text(run, "%zu%s", times, times == MOST_PICKS ? "+" : ""));
        ds_table_put_number(picks, counts[times] / all);
    }
    ds_run_chart(run, "picks", picks,
                 (ds_chart){.kind = DS_CHART_BARS,
                            .title = "Greedy matching",
                            .x = {"times", "Times picked as the best match"},
                            .y = {"share", "Share of source dimensions"}});
    return true;
}

enum { FOLDS = 5 };

typedef struct {
    const ds_run *run;
    bool *is_source;
    double **sources; /* per model: W, or NULL */
    uint32_t *fold_of;
} regression;

static void *load_whole(void *context, size_t m, ds_arena *arena, ds_error *err)
{
    const ds_run *run = ((const regression *)context)->run;
    const ds_fit_record *fit = run->models[m]->fit;
    ds_arena scratch = {0};
    const float *w = ds_fit_read(run->study->store, fit, 0, &scratch, err);
    double *wide = w ? ds_new(arena, double, fit->rows * fit->width, err) : NULL;
    for (size_t i = 0; wide && i < fit->rows * fit->width; i++)
        wide[i] = w[i];
    ds_arena_free(&scratch);
    return wide;
}

static bool regress(void *context, size_t m, void *loaded, double *scores, ds_pool *pool, ds_arena *arena,
                    ds_error *err)
{
    const regression *r = context;
    const ds_fit_record *fit = r->run->models[m]->fit;
    const double *y = loaded;
    double *predictions = ds_new(arena, double, fit->rows * fit->width, err);
    double *weights = ds_new(arena, double, r->run->model_count, err);
    if (!predictions || !weights)
        return false;
    bool has_source = ds_run_peer_weights(r->run, m, r->is_source, weights);
    for (size_t o = 0; o < r->run->model_count; o++) {
        if (weights[o] == 0)
            continue;
        size_t width = r->run->models[o]->fit->width;
        ds_ridge ridge = {fit->rows,  width, fit->width, r->sources[o],   width, y,
                          fit->width, FOLDS, r->fold_of, {1e-3, 1e3, 10}, true};
        if (!ds_ridge_predict(&ridge, predictions, pool, err))
            return false;
        for (size_t i = 0; i < fit->rows; i++)
            for (size_t k = 0, at = i * fit->width; k < fit->width; k++, at++)
                scores[k] += weights[o] * (y[at] - predictions[at]) * (y[at] - predictions[at]);
    }
    for (size_t k = 0; k < fit->width; k++) {
        double total = (double)fit->rows * pow(fit->dims[k].deviation, 2);
        scores[k] = has_source && !ds_is_constant(&fit->dims[k]) ? 1 - scores[k] / total : NAN;
    }
    return true;
}

/* Those whose names hash lowest, so that a new model seldom changes the choice. Returns how many. */
static size_t choose_sources(const ds_run *run, bool *is_source)
{
    size_t wanted = (size_t)ds_request_number(run->request, "sources"), count = 0;
    for (; count < wanted; count++) {
        size_t best = DS_NONE;
        uint64_t least = 0, seed = ds_run_seed(run);
        for (size_t m = 0; m < run->model_count; m++) {
            uint64_t hash = ds_hash_text(seed, run->models[m]->name);
            if (!is_source[m] && !run->models[m]->record->outside && (best == DS_NONE || hash < least)) {
                best = m;
                least = hash;
            }
        }
        if (best == DS_NONE)
            break;
        is_source[best] = true;
    }
    return count;
}

static double **regress_all(ds_run *run, regression *r, size_t sources, ds_arena *scratch)
{
    size_t rows = run->study->images->count;
    double bytes = (double)(rows * run->widest * sizeof(double));
    uint64_t *inputs = ds_new(scratch, uint64_t, run->model_count, run->err), common = ds_run_seed(run);
    if (!inputs || !ds_run_check_memory(run, (double)(sources + 2) * bytes, "lower --sources") ||
        !(r->sources = ds_new(scratch, double *, run->model_count, run->err)) ||
        !(r->fold_of = ds_new(scratch, uint32_t, rows, run->err)))
        return NULL;
    ds_random random = ds_random_start(common, 0);
    ds_deal_folds(r->fold_of, rows, FOLDS, &random);
    for (size_t m = 0; m < run->model_count; m++) {
        if (!r->is_source[m])
            continue;
        if (!(r->sources[m] = load_whole(r, m, scratch, run->err)))
            return NULL;
        common = ds_hash_text(ds_hash_number(common, run->models[m]->fit->w.hash),
                              ds_model_network(run->models[m]->record));
    }
    for (size_t m = 0; m < run->model_count; m++)
        inputs[m] = ds_hash_text(ds_hash_number(common, run->models[m]->fit->w.hash),
                                 ds_model_network(run->models[m]->record));
    ds_model_numbers work = {"regression", inputs, run->widest, 2 * bytes, r, load_whole, regress};
    return ds_run_each_model(run, &work, run->resources.progress);
}

bool ds_analyze_ridge(ds_run *run)
{
    regression r = {.run = run, .is_source = ds_new(run->arena, bool, run->model_count, run->err)};
    double *scores = ds_new(run->arena, double, run->dim_count, run->err);
    if (!r.is_source || !scores || !ds_run_need_peers(run))
        return false;
    size_t sources = choose_sources(run, r.is_source);
    ds_arena scratch = {0};
    double **values = regress_all(run, &r, sources, &scratch);
    ds_arena_free(&scratch);
    if (!values)
        return false;
    size_t candidates = 0;
    for (size_t m = 0; m < run->model_count; m++) {
        memcpy(scores + run->first_dim[m], values[m], run->models[m]->fit->width * sizeof *scores);
        candidates += !run->models[m]->record->outside;
    }
    if (!report(run, &(ds_column)DS_NUMBER("ridge_r2", "the held-out R2 from another model's dimensions"),
                "Ridge R²", scores))
        return false;
    if (sources < candidates)
        ds_run_note(run,
                    "The sources are %zu of the %zu reference models, drawn at random; --sources takes more.",
                    sources, candidates);
    return true;
}

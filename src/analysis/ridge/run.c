/* How well another model's dimensions predict a dimension, on images that were held out. */
#include <math.h>
#include <string.h>

#include "analysis/common/across.h"
#include "analysis/common/pairs.h"
#include "analysis/common/rivals.h"
#include "base/hash.h"
#include "base/pages.h"
#include "math/ridge.h"

enum { FOLDS = 5, LOADINGS_AT_ONCE = 1 << 16 };
static const ds_penalties PENALTIES = {1e-3, 1e3, 10};

/* A round for each source, so that memory does not depend on their number. */
typedef struct {
    const ds_run *run;
    size_t source_count;
    bool *is_source;
    uint32_t *fold_of;

    size_t source; /* of this round */
    const double *source_w;
} regression;

static double *new_matrix(const ds_fit_record *fit, ds_arena *arena, ds_error *err)
{
    size_t count = fit->rows * fit->width;
    double *matrix = ds_new(arena, double, count, err);
    if (matrix)
        ds_ask_for_large_pages(matrix, count * sizeof *matrix);
    return matrix;
}

static bool read_as_doubles(ds_store *store, const ds_fit_record *fit, double *w, ds_error *err)
{
    float piece[LOADINGS_AT_ONCE];
    size_t count = fit->rows * fit->width;

    for (size_t first = 0; first < count; first += LOADINGS_AT_ONCE) {
        size_t size = DS_MIN((size_t)LOADINGS_AT_ONCE, count - first);
        if (!ds_blob_read(store, &fit->w, first * sizeof *piece, size * sizeof *piece, piece, err))
            return false;
        for (size_t i = 0; i < size; i++)
            w[first + i] = piece[i];
    }
    return true;
}

static void *load_whole(void *context, size_t m, ds_arena *arena, ds_error *err)
{
    const ds_run *run = ((const regression *)context)->run;
    const ds_fit_record *fit = run->models[m]->fit;
    double *w = new_matrix(fit, arena, err);
    if (!w || !read_as_doubles(run->study->store, fit, w, err))
        return NULL;
    return w;
}

static bool load_next_source(void *context, size_t round, ds_arena *arena, ds_error *err)
{
    regression *r = context;
    r->source = round == 0 ? 0 : r->source + 1;
    while (!r->is_source[r->source])
        r->source++;

    r->source_w = load_whole(r, r->source, arena, err);
    return r->source_w != NULL;
}

static void score_predictions(const ds_fit_record *fit, const double *y, const double *predictions,
                              double *r2)
{
    double *errors = r2;
    memset(errors, 0, fit->width * sizeof *errors);
    for (size_t row = 0; row < fit->rows; row++) {
        for (size_t k = 0; k < fit->width; k++) {
            double error = y[row * fit->width + k] - predictions[row * fit->width + k];
            errors[k] += error * error;
        }
    }

    for (size_t k = 0; k < fit->width; k++) {
        double total = (double)fit->rows * pow(fit->dims[k].deviation, 2);
        r2[k] = ds_is_constant(&fit->dims[k]) ? NAN : 1 - errors[k] / total;
    }
}

/* Adds this round's source to `means`. */
static bool regress(void *context, size_t m, void *loaded, double *means, ds_pool *pool, ds_arena *arena,
                    ds_error *err)
{
    const regression *r = context;
    const ds_fit_record *fit = r->run->models[m]->fit;
    double *weights = ds_few(arena, double, r->run->model_count);
    if (!ds_run_peer_weights(r->run, m, r->is_source, weights)) {
        for (size_t k = 0; k < fit->width; k++)
            means[k] = NAN;
        return true;
    }
    if (weights[r->source] == 0)
        return true;

    size_t predictors = r->run->models[r->source]->fit->width;
    ds_ridge ridge = {.rows = fit->rows,
                      .predictors = predictors,
                      .targets = fit->width,
                      .x = r->source_w,
                      .x_stride = predictors,
                      .y = loaded,
                      .y_stride = fit->width,
                      .fold_count = FOLDS,
                      .fold_of = r->fold_of,
                      .penalties = PENALTIES,
                      .standardise = true};
    double *predictions = new_matrix(fit, arena, err);
    if (!predictions || !ds_ridge_predict(&ridge, predictions, pool, err))
        return false;

    double *r2 = ds_few(arena, double, fit->width);
    score_predictions(fit, loaded, predictions, r2);
    for (size_t k = 0; k < fit->width; k++)
        means[k] += weights[r->source] * r2[k];
    return true;
}

/* The one whose name hashes lowest, so that a new model seldom changes the choice. DS_NONE if none is left.
 */
static size_t next_source(const regression *r)
{
    size_t best = DS_NONE;
    uint64_t least = 0;
    for (size_t m = 0; m < r->run->model_count; m++) {
        if (r->is_source[m] || !r->run->models[m]->votes)
            continue;

        uint64_t hash = ds_hash_text(ds_run_seed(r->run), r->run->models[m]->name);
        if (best == DS_NONE || hash < least) {
            best = m;
            least = hash;
        }
    }
    return best;
}

static void choose_sources(regression *r)
{
    size_t wanted = (size_t)ds_request_number(r->run->request, "sources");
    for (; r->source_count < wanted; r->source_count++) {
        size_t next = next_source(r);
        if (next == DS_NONE)
            return;
        r->is_source[next] = true;
    }
}

static uint64_t hash_model(uint64_t hash, const ds_model *model)
{
    return ds_hash_text(ds_hash_number(hash, model->fit->w.hash), model->network);
}

static const uint64_t *hash_inputs(const regression *r, ds_arena *arena)
{
    const ds_run *run = r->run;
    uint64_t common = ds_run_seed(run);
    for (size_t m = 0; m < run->model_count; m++)
        if (r->is_source[m])
            common = hash_model(common, run->models[m]);

    uint64_t *inputs = ds_few(arena, uint64_t, run->model_count);
    for (size_t m = 0; m < run->model_count; m++)
        inputs[m] = hash_model(common, run->models[m]);
    return inputs;
}

static double **regress_all(ds_run *run, regression *r, ds_arena *scratch)
{
    size_t rows = run->study->images->count;
    ds_ridge largest = {rows, run->widest, run->widest, .fold_count = FOLDS, .penalties = PENALTIES};
    size_t matrix = rows * run->widest * sizeof(double);
    double for_target = 2 * (double)matrix + ds_ridge_bytes(&largest, ds_pool_threads(run->resources.pool));
    if (!ds_run_check_memory(run, (double)matrix + for_target, "leave the widest models out with --where"))
        return NULL;

    r->fold_of = ds_new(scratch, uint32_t, rows, run->err);
    if (!r->fold_of)
        return NULL;
    ds_random random = ds_random_start(ds_run_seed(run), 0);
    ds_deal_folds(r->fold_of, rows, FOLDS, &random);

    ds_model_numbers work = {.subject = "regression",
                             .inputs = hash_inputs(r, scratch),
                             .count = run->widest,
                             .bytes = for_target,
                             .context = r,
                             .load = load_whole,
                             .compute = regress,
                             .rounds = r->source_count,
                             .start_round = load_next_source};
    ds_run beside_source = *run;
    beside_source.resources.memory -= matrix;
    return ds_run_each_model(&beside_source, &work, run->resources.progress);
}

static void note_sources(ds_run *run, size_t count)
{
    size_t voters = 0;
    for (size_t m = 0; m < run->model_count; m++)
        voters += run->models[m]->votes;
    if (count == voters)
        return;

    const char *drawn = ds_run_count(run, "sources", count, "the models that predict");
    const char *all = ds_run_count(run, "reference_models", voters, "those that they are drawn from");
    ds_run_note(run, "The sources are %s of the %s reference models, drawn at random; --sources takes more.",
                drawn, all);
}

bool ds_analyze_ridge(ds_run *run)
{
    if (!ds_run_need_peers(run))
        return false;

    regression r = {.run = run, .is_source = ds_few(run->arena, bool, run->model_count)};
    choose_sources(&r);
    ds_arena scratch = {0};
    double **numbers = regress_all(run, &r, &scratch);
    ds_arena_free(&scratch);
    if (!numbers)
        return false;

    ds_rival rival = {.column = DS_NUMBER("ridge_r2", "the held-out R2 from another model's dimensions"),
                      .label = "Ridge R²",
                      .scores = ds_few(run->arena, double, run->dim_count),
                      .chance = 0};
    for (size_t m = 0; m < run->model_count; m++)
        memcpy(rival.scores + run->first_dim[m], numbers[m], run->models[m]->fit->width * sizeof(double));

    if (!ds_run_report_rival(run, &rival))
        return false;
    note_sources(run, r.source_count);
    return true;
}

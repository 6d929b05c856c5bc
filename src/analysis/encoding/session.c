#include "analysis/encoding/session.h"

#include <math.h>
#include <string.h>

#include "analysis/common/dim_sets.h"
#include "base/hash.h"
#include "math/components.h"
#include "method/encoding.h"

enum { COMPONENTS = 300 };

/* A model's numbers are a score for each set of its dimensions, and then the scores of the sites. */
typedef struct {
    ds_run *run;
    const ds_recording_record *recording;
    ds_runs runs;
    ds_encoding encoding;
} setup;

bool ds_encodes_features(const ds_run *run)
{
    return strcmp(ds_request_text(run->request, "from"), "features") == 0;
}

static size_t count_score_numbers(const setup *s)
{
    return ds_run_dim_set_count(s->run) * ds_score_length(&s->encoding.sampling);
}

/* Without predictors, the set's scores are NaN. */
static bool score_set(const setup *s, ds_dim_set set, const double *x, size_t width, double *values,
                      ds_pool *pool, ds_error *err)
{
    size_t sites = s->encoding.sites;
    double *score = values + set * ds_score_length(&s->encoding.sampling);
    double *site_scores = NULL;
    if ((size_t)set < DS_SITE_SETS)
        site_scores = values + count_score_numbers(s) + set * sites;

    if (width)
        return ds_encoding_score(&s->encoding, x, width, site_scores, score, pool, err);

    score[0] = NAN;
    for (size_t i = 0; site_scores && i < sites; i++)
        site_scores[i] = NAN;
    return true;
}

static void *load_dims(void *context, size_t m, ds_arena *arena, ds_error *err)
{
    const setup *s = context;
    return ds_load_dim_sets(s->run->study, s->run->models[m], s->recording->images, s->recording->rows, arena,
                            err);
}

static bool score_dims(void *context, size_t m, void *loaded, double *values, ds_pool *pool, ds_arena *arena,
                       ds_error *err)
{
    (void)m, (void)arena;
    const setup *s = context;
    for (ds_dim_set set = 0; set < ds_run_dim_set_count(s->run); set++) {
        size_t width;
        const double *x = ds_take_dim_set(loaded, set, &width);
        if (!score_set(s, set, x, width, values, pool, err))
            return false;
    }
    return true;
}

static size_t count_components(const setup *s, size_t m)
{
    return DS_MIN((size_t)COMPONENTS, DS_MIN(s->recording->rows, s->run->models[m]->features->columns));
}

static void *load_features(void *context, size_t m, ds_arena *arena, ds_error *err)
{
    const setup *s = context;
    return ds_load_feature_rows(s->run->study->store, s->run->models[m]->features, s->recording->images,
                                s->recording->rows, arena, err);
}

static bool score_features(void *context, size_t m, void *loaded, double *values, ds_pool *pool,
                           ds_arena *arena, ds_error *err)
{
    const setup *s = context;
    size_t rows = s->recording->rows, columns = s->run->models[m]->features->columns;
    size_t count = count_components(s, m);
    double *x = ds_new(arena, double, (rows * count), err);
    if (!x || !ds_principal_components(loaded, rows, columns, count, DS_EXACT_COMPONENTS, x, err))
        return false;

    for (ds_dim_set set = 0; set < ds_run_dim_set_count(s->run); set++)
        if (!score_set(s, set, x, set == DS_ALL_DIMS ? count : 0, values, pool, err))
            return false;
    return true;
}

static double regression_bytes(const setup *s, size_t predictors)
{
    return ds_encoding_bytes(&s->encoding, predictors, ds_pool_threads(s->run->resources.pool));
}

static ds_model_numbers plan_from_dims(const setup *s, uint64_t common)
{
    return (ds_model_numbers){
        .subject = s->recording->name,
        .inputs = ds_run_dim_set_inputs(s->run, common),
        .bytes = ds_dim_sets_bytes(s->run, s->recording->rows) + regression_bytes(s, s->run->widest),
        .load = load_dims,
        .compute = score_dims,
    };
}

static ds_model_numbers plan_from_features(const setup *s, uint64_t common)
{
    ds_run *run = s->run;
    double bytes = 0;
    for (size_t m = 0; m < run->model_count; m++) {
        const ds_features_record *features = run->models[m]->features;
        size_t rows = s->recording->rows, count = count_components(s, m);
        double kept = (double)(rows * (features->columns + count) * sizeof(double));
        double passing =
            fmax(ds_components_bytes(rows, features->columns, count), regression_bytes(s, count));
        bytes = fmax(bytes, kept + passing);
    }

    return (ds_model_numbers){
        .subject = ds_run_text(run, "%s from features", s->recording->name),
        .inputs = ds_run_feature_inputs(run, common),
        .bytes = bytes,
        .load = load_features,
        .compute = score_features,
    };
}

static bool varies(const ds_recording_record *recording, const double *responses, size_t site)
{
    for (size_t row = 1; row < recording->rows; row++)
        if (responses[row * recording->site_count + site] != responses[site])
            return true;
    return false;
}

/* Drops, in place, the sites that are unreliable or constant. */
static void keep_sites(const setup *s, double *responses, ds_session *session)
{
    const ds_recording_record *recording = s->recording;
    double least = ds_request_number(s->run->request, "reliability");
    for (size_t site = 0; site < recording->site_count; site++) {
        bool is_unreliable = recording->reliability[site] <= least;
        if (!is_unreliable && varies(recording, responses, site))
            session->sites[session->site_count++] = site;
    }

    for (size_t row = 0; row < recording->rows; row++)
        for (size_t i = 0; i < session->site_count; i++)
            responses[row * session->site_count + i] =
                responses[row * recording->site_count + session->sites[i]];
}

static ds_folding choose_folding(const setup *s)
{
    const char *asked = ds_request_text(s->run->request, "folds");
    if (asked && strcmp(asked, "runs") == 0)
        return DS_FOLDS_OF_RUNS;
    if (s->runs.count < 2)
        return DS_FOLDS_OF_IMAGES;
    if (asked || s->run->as_published)
        return DS_FOLDS_LEAKY;
    return ds_runs_can_be_held_out(&s->runs) ? DS_FOLDS_OF_RUNS : DS_FOLDS_LEVELLED;
}

static bool plan_folds(setup *s, double *responses, ds_session *session, ds_arena *scratch)
{
    const ds_recording_record *recording = s->recording;
    ds_error *err = s->run->err;
    if (!ds_runs_make(&s->runs, recording->runs, recording->run_count, recording->rows, scratch, err))
        return false;

    session->folding = choose_folding(s);
    if (session->folding == DS_FOLDS_OF_RUNS && !recording->run_count)
        return ds_fail(
            err, "--folds runs needs the run of each trial; see `dimscope import neural --trials TABLE`");
    if (session->folding == DS_FOLDS_LEVELLED &&
        !ds_runs_level(&s->runs, responses, session->site_count, err))
        return false;

    s->encoding = (ds_encoding){
        .rows = recording->rows,
        .sites = session->site_count,
        .responses = responses,
        .runs = session->folding == DS_FOLDS_OF_RUNS ? &s->runs : NULL,
        .seed = ds_run_seed(s->run),
        .is_pooled = s->run->as_published,
    };
    return ds_encoding_plan(&s->encoding, scratch, err);
}

static uint64_t hash_layout(const setup *s)
{
    size_t size = s->recording->rows * sizeof(uint32_t);
    uint64_t hash = ds_hash_bytes(s->encoding.block_count, s->recording->images, size);
    return ds_hash_bytes(hash, s->encoding.block_of, size);
}

static bool score_models(setup *s, const ds_progress *progress, ds_session *session)
{
    ds_run *run = s->run;
    uint64_t common = ds_hash_number(s->recording->made.inputs, ds_run_seed(run));
    common = ds_hash_number(common, session->folding);
    common = ds_hash_bytes(common, session->sites, session->site_count * sizeof *session->sites);

    ds_model_numbers work =
        ds_encodes_features(run) ? plan_from_features(s, common) : plan_from_dims(s, common);
    work.count = count_score_numbers(s) + DS_SITE_SETS * session->site_count;
    work.context = s;
    double **values = ds_run_each_model(run, &work, progress);
    if (!values)
        return false;

    session->fold_count = s->encoding.fold_count;
    session->dataset = (ds_dataset){.name = s->recording->name,
                                    .origin = {DS_FROM_RECORDING, s->recording},
                                    .sampling = s->encoding.sampling,
                                    .layout = hash_layout(s),
                                    .scores = values};
    session->site_scores = ds_few(run->arena, double *, run->model_count);
    for (size_t m = 0; m < run->model_count; m++)
        session->site_scores[m] = values[m] + count_score_numbers(s);
    return true;
}

static bool score_in(setup *s, const ds_progress *progress, ds_session *session, ds_arena *scratch)
{
    ds_run *run = s->run;
    if (!ds_run_check_memory(run, (double)s->recording->values.size, "import fewer --sites"))
        return false;

    double *responses = ds_recording_load(run->study->store, s->recording, scratch, run->err);
    if (!responses)
        return false;
    session->sites = ds_new(run->arena, size_t, s->recording->site_count, run->err);
    if (!session->sites)
        return false;

    keep_sites(s, responses, session);
    if (!session->site_count)
        return true;

    if (!plan_folds(s, responses, session, scratch))
        return false;
    return score_models(s, progress, session);
}

bool ds_score_session(ds_run *run, const ds_recording_record *recording, const ds_progress *progress,
                      ds_session *session)
{
    *session = (ds_session){0};
    setup s = {.run = run, .recording = recording};
    ds_arena scratch = {0};
    bool ok = score_in(&s, progress, session, &scratch);
    ds_arena_free(&scratch);

    if (!ok)
        return ds_fail_in(run->err, "%s", recording->name);
    return true;
}

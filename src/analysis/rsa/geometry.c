#include "analysis/rsa/geometry.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/hash.h"
#include "table/stats.h"

static double *read_matrix(const ds_geometry *g, const uint32_t *rows, ds_arena *arena, ds_error *err)
{
    size_t size = g->recording->rows * sizeof(double);
    double *values = ds_new(arena, double, g->rsa.pairs, err);
    double *row = ds_new(arena, double, g->recording->rows, err);
    if (!values || !row)
        return NULL;

    double *next = values;
    for (size_t i = 1; i < g->rsa.images; i++) {
        if (!ds_blob_read(g->run->study->store, &g->recording->values, rows[i] * size, size, row, err))
            return NULL;
        for (size_t j = 0; j < i; j++)
            *next++ = row[rows[j]];
    }
    return values;
}

/* Drift makes the images of one run alike, so their pairs are left out. It moves all pairs of two runs
 * together as well: many runs are resampled in place of images, and a few are levelled. */
static bool plan_runs(ds_geometry *g, const uint32_t *rows, ds_arena *scratch)
{
    const ds_recording_record *recording = g->recording;
    ds_run *run = g->run;
    size_t count = g->rsa.images;
    if (!recording->run_count || run->as_published)
        return true;

    uint32_t *run_of = ds_new(scratch, uint32_t, count, run->err);
    if (!run_of)
        return false;
    for (size_t i = 0; i < count; i++)
        run_of[i] = recording->runs[rows[i]];
    if (!ds_runs_make(&g->runs, run_of, recording->run_count, count, run->arena, run->err))
        return false;

    g->across_runs = ds_runs_can_be_held_out(&g->runs);
    if (g->across_runs && g->runs.count >= DS_MANY_RUNS)
        g->rsa = ds_rsa_plan(count, &g->runs);
    return true;
}

/* *values stays NULL if no site is reliable. */
static bool compare_responses(const ds_geometry *g, const uint32_t *rows, double **values, ds_arena *scratch)
{
    ds_error *err = g->run->err;
    size_t sites;
    double *responses = ds_recording_load_reliable(g->run->study->store, g->recording, &sites, scratch, err);
    if (!responses)
        return false;
    if (!sites)
        return true;

    for (size_t i = 0; i < g->rsa.images; i++)
        memmove(responses + i * sites, responses + rows[i] * sites, sites * sizeof *responses);
    if (!g->rsa.runs && !ds_runs_level(&g->runs, responses, sites, err))
        return false;

    *values = ds_rsa_dissimilarities(&g->rsa, responses, sites, g->correlates, scratch, err);
    return *values != NULL;
}

static bool rank_pairs(ds_geometry *g, double *values)
{
    if (g->across_runs)
        ds_rsa_drop_pairs_within(&g->rsa, &g->runs, values);
    for (size_t i = 0; i < g->rsa.pairs; i++)
        g->pairs_used += !isnan(values[i]);

    g->ranks = ds_new(g->run->arena, double, g->rsa.pairs, g->run->err);
    return g->ranks && ds_ranks(values, g->rsa.pairs, g->ranks, g->run->err);
}

static bool measure(ds_geometry *g, ds_arena *scratch)
{
    ds_run *run = g->run;
    size_t count = g->rsa.images;
    uint32_t *rows = ds_new(scratch, uint32_t, count, run->err);
    g->images = ds_new(run->arena, uint32_t, count, run->err);
    if (!rows || !g->images)
        return false;

    ds_draw_rows(rows, count, g->recording->rows, ds_run_seed(run));
    for (size_t i = 0; i < count; i++)
        g->images[i] = g->recording->images[rows[i]];

    if (g->recording->rdm) {
        double *matrix = read_matrix(g, rows, scratch, run->err);
        return matrix && rank_pairs(g, matrix);
    }

    double *values = NULL;
    if (!plan_runs(g, rows, scratch) || !compare_responses(g, rows, &values, scratch))
        return false;
    return !values || rank_pairs(g, values);
}

/* `kept` is what the ranks of all recordings so far take. */
static bool start_geometry(ds_run *run, const ds_recording_record *recording, double *kept, ds_geometry *g)
{
    size_t images = DS_MIN(recording->rows, (size_t)ds_request_number(run->request, "images"));
    bool correlates =
        recording->rdm || strcmp(ds_request_text(run->request, "similarity"), "correlation") == 0;
    *g = (ds_geometry){
        .run = run, .recording = recording, .correlates = correlates, .rsa = ds_rsa_plan(images, NULL)};
    if (images < DS_RSA_LEAST_IMAGES)
        return true;

    *kept += (double)(g->rsa.pairs * sizeof *g->ranks);
    double responses = (double)(recording->rows * recording->site_count * sizeof(double));
    if (!ds_run_check_memory(run, *kept + responses + ds_rsa_bytes(&g->rsa), "lower --images"))
        return false;
    if (!ds_progress_report(run->resources.progress, 0, run->err, "%s", recording->name))
        return false;

    ds_arena scratch = {0};
    bool ok = measure(g, &scratch);
    ds_arena_free(&scratch);
    return ok;
}

ds_geometry *ds_run_geometries(ds_run *run, size_t *count)
{
    ds_recording_record *recordings;
    if (!ds_recordings_list(run->study->store, DS_MAIN_SET, run->arena, &recordings, count, run->err))
        return NULL;

    ds_geometry *all = ds_few(run->arena, ds_geometry, *count);
    double kept = 0;
    for (size_t i = 0; i < *count; i++)
        if (!start_geometry(run, &recordings[i], &kept, &all[i]))
            return NULL;
    return all;
}

static void *load(void *context, size_t m, ds_arena *arena, ds_error *err)
{
    const ds_geometry *g = context;
    return ds_load_feature_rows(g->run->study->store, g->run->models[m]->features, g->images, g->rsa.images,
                                arena, err);
}

static bool score_model(void *context, size_t m, void *loaded, double *score, ds_pool *pool, ds_arena *arena,
                        ds_error *err)
{
    (void)pool;
    const ds_geometry *g = context;
    size_t columns = g->run->models[m]->features->columns;
    double *values = ds_rsa_dissimilarities(&g->rsa, loaded, columns, g->correlates, arena, err);
    return values && ds_rsa_score(&g->rsa, values, g->ranks, score, err);
}

static uint64_t hash_layout(const ds_geometry *g)
{
    size_t size = g->rsa.images * sizeof *g->images;
    uint64_t hash = ds_hash_bytes(0, g->images, size);
    return g->rsa.runs ? ds_hash_bytes(hash, g->runs.of_row, size) : hash;
}

bool ds_geometry_score(ds_geometry *geometry, const ds_progress *progress, ds_dataset *dataset)
{
    ds_run *run = geometry->run;
    const ds_recording_record *recording = geometry->recording;
    *dataset = (ds_dataset){.name = recording->name,
                            .origin = {DS_FROM_RECORDING, recording},
                            .sampling = geometry->rsa.sampling,
                            .layout = hash_layout(geometry)};

    uint64_t common = ds_hash_number(dataset->layout, recording->made.inputs);
    common = ds_hash_number(common, geometry->correlates);
    size_t widest = ds_run_widest_features(run);

    ds_model_numbers work = {
        .subject = recording->name,
        .inputs = ds_run_feature_inputs(run, common),
        .count = ds_score_length(&dataset->sampling),
        .bytes = (double)(geometry->rsa.images * widest * sizeof(double)) + ds_rsa_bytes(&geometry->rsa),
        .context = geometry,
        .load = load,
        .compute = score_model,
    };
    dataset->scores = ds_run_each_model(run, &work, progress);
    return dataset->scores != NULL;
}

static bool are_fellows(const ds_geometry *a, const ds_geometry *b)
{
    const char *first = a->recording->subject, *second = b->recording->subject;
    if (!b->ranks || !*first || !*second || strcmp(first, second) == 0)
        return false;
    if (strcasecmp(a->recording->region, b->recording->region) != 0 || a->correlates != b->correlates)
        return false;
    return a->rsa.images == b->rsa.images &&
           memcmp(a->images, b->images, a->rsa.images * sizeof *a->images) == 0;
}

/* Per pair, over the subjects that have it. */
typedef struct {
    double *sums;
    uint16_t *counts;
} pooled_ranks;

static void pool_ranks(pooled_ranks *pooled, const ds_geometry *g)
{
    double stretch = (double)g->rsa.pairs / (double)g->pairs_used;
    for (size_t i = 0; i < g->rsa.pairs; i++) {
        if (isnan(g->ranks[i]))
            continue;
        pooled->sums[i] += stretch * g->ranks[i];
        pooled->counts[i]++;
    }
}

static bool correlate_with_pool(const ds_geometry *g, const pooled_ranks *pooled, double *rho)
{
    ds_arena arena = {0};
    double *means = ds_new(&arena, double, g->rsa.pairs, g->run->err);
    if (!means)
        return false;
    for (size_t i = 0; i < g->rsa.pairs; i++)
        means[i] = pooled->counts[i] ? pooled->sums[i] / pooled->counts[i] : NAN;

    double *score = ds_few(&arena, double, ds_score_length(&g->rsa.sampling));
    bool ok = ds_rsa_score(&g->rsa, means, g->ranks, score, g->run->err);
    *rho = score[0];
    ds_arena_free(&arena);
    return ok;
}

static bool find_ceiling(const ds_geometry *g, const ds_geometry *all, size_t count, ds_interval *ceiling,
                         ds_arena *arena)
{
    pooled_ranks pooled = {ds_new(arena, double, g->rsa.pairs, g->run->err),
                           ds_new(arena, uint16_t, g->rsa.pairs, g->run->err)};
    if (!pooled.sums || !pooled.counts)
        return false;

    size_t fellows = 0;
    for (const ds_geometry *other = all; other < all + count; other++) {
        if (!are_fellows(g, other))
            continue;
        pool_ranks(&pooled, other);
        fellows++;
    }
    if (!fellows)
        return true;

    if (!correlate_with_pool(g, &pooled, &ceiling->low))
        return false;
    pool_ranks(&pooled, g);
    return correlate_with_pool(g, &pooled, &ceiling->high);
}

bool ds_geometry_ceiling(const ds_geometry *geometry, const ds_geometry *all, size_t count,
                         ds_interval *ceiling)
{
    *ceiling = (ds_interval){NAN, NAN};
    ds_arena arena = {0};
    bool ok = find_ceiling(geometry, all, count, ceiling, &arena);
    ds_arena_free(&arena);
    return ok;
}

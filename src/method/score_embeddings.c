/* The match of models that all fit in memory. The program's own, in pipeline/match, keeps them in a store. */
#include <math.h>
#include <string.h>

#include "math/blas.h"
#include "method/null.h"
#include "method/score.h"

typedef struct {
    ds_matcher matcher;
    ds_null *null;
} workspace;

/* How one model's columns fare against another model. */
typedef struct {
    double *cos2;
    double *threshold; /* NULL unless either is a source of the other's null */
} outcome;

typedef struct {
    ds_scored_embedding *models;
    size_t count;
    uint64_t seed;
    ds_unit_columns *columns; /* per model */
    ds_peer *peers;           /* count × (count - 1) */
    outcome *outcomes;        /* count × count */
    workspace *workspaces;    /* per thread */
} scoring;

static bool check_model(const ds_scored_embedding *models, size_t m, size_t rows, ds_error *err)
{
    const ds_scored_embedding *model = &models[m];
    if (!model->name)
        return ds_fail_usage(err, "model %zu has no name", m);
    for (size_t other = 0; other < m; other++)
        if (!strcmp(model->name, models[other].name))
            return ds_fail_usage(err, "two models are named %s", model->name);
    if (model->width == 0 || model->width > DS_ASSIGN_MOST)
        return ds_fail_usage(err, "%s: the width must be from 1 to %d", model->name, DS_ASSIGN_MOST);
    for (size_t i = 0; i < rows * model->width; i++)
        if (!isfinite(model->w[i]) || model->w[i] < 0)
            return ds_fail_usage(err, "%s: row %zu, column %zu is negative or not finite", model->name,
                                 i / model->width, i % model->width);
    return true;
}

static ds_peer *peers_of(const scoring *s, size_t m)
{
    return &s->peers[m * (s->count - 1)];
}

static bool make_room(const scoring *s, size_t m, size_t other, bool with_null, ds_arena *arena,
                      ds_error *err)
{
    outcome *room = &s->outcomes[m * s->count + other];
    double **values = with_null ? &room->threshold : &room->cos2;
    return *values || (*values = ds_new(arena, double, s->models[m].width, err));
}

static bool prepare_model(const scoring *s, size_t m, size_t rows, ds_arena *arena, ds_error *err)
{
    const ds_scored_embedding *model = &s->models[m];
    float *copy = ds_arena_copy(arena, model->w, rows * model->width * sizeof *copy, err);
    if (!copy)
        return false;
    s->columns[m] = ds_make_unit_columns(copy, rows, model->width);

    ds_peer *peers = peers_of(s, m);
    for (size_t i = 0; i + 1 < s->count; i++) {
        size_t other = i + (i >= m);
        uint64_t lot = ds_pair_seed(s->seed, model->name, s->models[other].name);
        peers[i] = (ds_peer){.model = other, .network = other, .lot = lot};
    }
    ds_weigh_peers(peers, s->count - 1);
    for (const ds_peer *peer = peers; peer < peers + s->count - 1; peer++) {
        if (!make_room(s, m, peer->model, false, arena, err))
            return false;
        if (peer->source_weight > 0 && !(make_room(s, m, peer->model, true, arena, err) &&
                                         make_room(s, peer->model, m, true, arena, err)))
            return false;
    }
    return true;
}

static bool prepare(scoring *s, size_t rows, ds_null_options null, size_t threads, ds_arena *arena,
                    ds_error *err)
{
    bool ok = (s->columns = ds_new(arena, ds_unit_columns, s->count, err)) &&
              (s->peers = ds_new(arena, ds_peer, s->count * s->count, err)) &&
              (s->outcomes = ds_new(arena, outcome, s->count * s->count, err)) &&
              (s->workspaces = ds_new(arena, workspace, threads, err));
    size_t widest = 0;
    for (size_t m = 0; ok && m < s->count; m++) {
        widest = DS_MAX(widest, s->models[m].width);
        ok = prepare_model(s, m, rows, arena, err);
    }
    for (size_t t = 0; ok && t < threads; t++)
        ok = ds_matcher_start(&s->workspaces[t].matcher, widest, arena, err) &&
             (s->workspaces[t].null = ds_null_new(null, rows, widest, NULL, NULL, arena, err));
    return ok;
}

/* Each pair is matched once, in the order of its names. */
static void match_pair(void *context, size_t index, size_t thread)
{
    const scoring *s = context;
    size_t a = index / s->count, b = index % s->count;
    if (strcmp(s->models[a].name, s->models[b].name) >= 0)
        return;
    workspace *own = &s->workspaces[thread];
    const outcome *sides[] = {&s->outcomes[index], &s->outcomes[b * s->count + a]};
    ds_matcher_compare(&own->matcher, &s->columns[a], &s->columns[b], NULL);
    ds_matcher_assign(&own->matcher, false);
    for (size_t side = 0; side < 2; side++)
        memcpy(sides[side]->cos2, own->matcher.cos2[side], own->matcher.width[side] * sizeof(double));
    if (sides[0]->threshold)
        ds_null_thresholds(own->null, &own->matcher, &s->columns[a], &s->columns[b],
                           ds_pair_seed(s->seed, s->models[a].name, s->models[b].name),
                           (double *[]){sides[0]->threshold, sides[1]->threshold});
}

static bool sum_model(const scoring *s, size_t m, ds_arena *arena, ds_error *err)
{
    ds_scored_embedding *model = &s->models[m];
    if (!(model->universality = ds_new(arena, double, 3 * model->width, err)))
        return false;
    model->raw_universality = model->universality + model->width;
    model->null_threshold = model->raw_universality + model->width;
    const ds_peer *first = peers_of(s, m), *end = first + s->count - 1;
    const outcome *against = &s->outcomes[m * s->count];
    for (size_t k = 0; k < model->width; k++) {
        for (const ds_peer *peer = first; peer < end && peer->source_weight > 0; peer++)
            model->null_threshold[k] += peer->source_weight * against[peer->model].threshold[k];
        for (const ds_peer *peer = first; peer < end; peer++) {
            double cos2 = against[peer->model].cos2[k];
            model->raw_universality[k] += peer->weight * cos2;
            model->universality[k] += peer->weight * ds_adjusted_score(cos2, model->null_threshold[k]);
        }
    }
    return true;
}

bool ds_score_embeddings(ds_scored_embedding *models, size_t count, size_t rows, ds_score_options options,
                         ds_pool *pool, ds_arena *arena, ds_error *err)
{
    if (count < 2 || rows < 2 || options.permutations < 2)
        return ds_fail_usage(err, "a score needs at least two models, two rows and two permutations");
    for (size_t m = 0; m < count; m++)
        if (!check_model(models, m, rows, err))
            return false;
    ds_blas_use_one_thread();
    ds_arena scratch = {0};
    scoring s = {.models = models, .count = count, .seed = options.seed};
    ds_null_options null = {options.moments, options.permutations};
    bool ok = prepare(&s, rows, null, ds_pool_threads(pool), &scratch, err);
    if (ok)
        ds_pool_run(pool, count * count, match_pair, &s);
    for (size_t m = 0; ok && m < count; m++)
        ok = sum_model(&s, m, arena, err);
    ds_arena_free(&scratch);
    return ok;
}

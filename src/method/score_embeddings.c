/* The match of models that all fit in memory. The program's own, in compute/match, keeps them in a store. */
#include <math.h>
#include <string.h>

#include "base/small.h"
#include "math/blas.h"
#include "method/null.h"
#include "method/score.h"

typedef struct {
    ds_matcher matcher;
    ds_null *null;
} workspace;

/* How one model's columns fare against another model. */
typedef struct {
    int32_t *partner;
    double *cos2;
    double *threshold;
    bool is_source; /* the other, of this one's null */
} outcome;

typedef struct {
    ds_unit_columns columns;
    outcome *against; /* per model */
    ds_peer sources[DS_NULL_SOURCES];
    size_t source_count;
} contestant;

typedef struct {
    ds_arena arena;
    ds_scored_embedding *models;
    size_t count, rows;
    ds_score_options options;
    contestant *contestants; /* per model */
    workspace *workspaces;   /* per thread */
} scoring;

static bool check_model(const ds_scored_embedding *models, size_t m, size_t rows, ds_error *err)
{
    const ds_scored_embedding *model = &models[m];

    if (!model->name)
        return ds_fail_usage(err, "model %zu has no name", m);
    for (size_t other = 0; other < m; other++) {
        if (strcmp(model->name, models[other].name) == 0)
            return ds_fail_usage(err, "two models are named %s", model->name);
    }

    if (model->width == 0 || model->width > DS_ASSIGN_MOST)
        return ds_fail_usage(err, "%s: the width must be from 1 to %d", model->name, DS_ASSIGN_MOST);
    for (size_t i = 0; i < rows * model->width; i++) {
        if (!isfinite(model->w[i]) || model->w[i] < 0)
            return ds_fail_usage(err, "%s: row %zu, column %zu is negative or not finite", model->name,
                                 i / model->width, i % model->width);
    }
    return true;
}

static uint64_t seed_of_pair(const scoring *s, size_t a, size_t b)
{
    return ds_pair_seed(s->options.seed, s->models[a].name, s->models[b].name);
}

static void choose_sources(scoring *s, size_t m)
{
    ds_arena scratch = {0};
    ds_peer *peers = ds_few(&scratch, ds_peer, s->count);
    size_t peer_count = 0;
    for (size_t other = 0; other < s->count; other++) {
        if (other != m)
            peers[peer_count++] =
                (ds_peer){.model = other, .network = other, .lot = seed_of_pair(s, m, other)};
    }

    contestant *own = &s->contestants[m];
    own->source_count = ds_choose_sources(peers, peer_count);
    for (size_t i = 0; i < own->source_count; i++) {
        own->sources[i] = peers[i];
        own->against[peers[i].model].is_source = true;
    }

    ds_arena_free(&scratch);
}

static bool prepare_model(scoring *s, size_t m, ds_error *err)
{
    size_t width = s->models[m].width;
    float *copy = ds_arena_copy(&s->arena, s->models[m].w, s->rows * width * sizeof *copy, err);
    int32_t *partners = ds_new(&s->arena, int32_t, (s->count * width), err);
    double *cos2 = ds_new(&s->arena, double, (s->count * width), err);
    double *thresholds = ds_new(&s->arena, double, (s->count * width), err);
    if (!copy || !partners || !cos2 || !thresholds)
        return false;

    contestant *own = &s->contestants[m];
    own->columns = ds_make_unit_columns(copy, s->rows, width);
    own->against = ds_few(&s->arena, outcome, s->count);
    for (size_t other = 0; other < s->count; other++) {
        size_t at = other * width;
        own->against[other] =
            (outcome){.partner = partners + at, .cos2 = cos2 + at, .threshold = thresholds + at};
    }

    choose_sources(s, m);
    return true;
}

static bool prepare(scoring *s, size_t threads, ds_error *err)
{
    size_t widest = 0;
    s->contestants = ds_few(&s->arena, contestant, s->count);
    for (size_t m = 0; m < s->count; m++) {
        if (!prepare_model(s, m, err))
            return false;
        widest = DS_MAX(widest, s->models[m].width);
    }

    ds_null_options null = {s->options.moments, s->options.permutations};
    s->workspaces = ds_few(&s->arena, workspace, threads);
    for (workspace *each = s->workspaces; each < s->workspaces + threads; each++) {
        if (!ds_matcher_start(&each->matcher, widest, &s->arena, err))
            return false;

        each->null = ds_null_new(null, s->rows, widest, NULL, NULL, &s->arena, err);
        if (!each->null)
            return false;
    }
    return true;
}

/* Each pair is matched once, in the order of its names. */
static void match_pair(void *context, size_t index, size_t thread)
{
    const scoring *s = context;
    size_t a = index / s->count, b = index % s->count;
    if (strcmp(s->models[a].name, s->models[b].name) >= 0)
        return;

    workspace *own = &s->workspaces[thread];
    const contestant *first = &s->contestants[a], *second = &s->contestants[b];
    const outcome *sides[] = {&first->against[b], &second->against[a]};

    ds_matcher_compare(&own->matcher, &first->columns, &second->columns, NULL);
    ds_matcher_assign(&own->matcher, false);
    for (size_t side = 0; side < 2; side++)
        ds_matcher_copy_side(&own->matcher, side, sides[side]->partner, sides[side]->cos2);

    if (sides[0]->is_source || sides[1]->is_source) {
        double *thresholds[] = {sides[0]->threshold, sides[1]->threshold};
        ds_null_thresholds(own->null, &own->matcher, &first->columns, &second->columns, seed_of_pair(s, a, b),
                           thresholds);
    }
}

static void score_model(scoring *s, size_t m, ds_arena *arena)
{
    ds_scored_embedding *model = &s->models[m];
    const contestant *own = &s->contestants[m];
    size_t width = model->width;

    model->null_threshold = ds_few(arena, double, width);
    for (const ds_peer *source = own->sources; source < own->sources + own->source_count; source++)
        ds_add_source(model->null_threshold, source, own->against[source->model].threshold, width);

    ds_tally *tallies = ds_few(&s->arena, ds_tally, width + 1);
    for (size_t other = 0; other < s->count; other++) {
        ds_peer_match match = {.partner = own->against[other].partner, .cos2 = own->against[other].cos2};
        if (other != m)
            ds_tally_network(tallies, model->null_threshold, width, &match, 1, DS_CAST);
    }

    model->universality = ds_few(arena, double, width);
    model->raw_universality = ds_few(arena, double, width);
    for (size_t k = 0; k < width; k++) {
        model->universality[k] = ds_exact_mean(tallies[k].adjusted);
        model->raw_universality[k] = ds_exact_mean(tallies[k].raw);
    }
}

bool ds_score_embeddings(ds_scored_embedding *models, size_t count, size_t rows, ds_score_options options,
                         ds_pool *pool, ds_arena *arena, ds_error *err)
{
    if (count < 2 || rows < 2 || options.permutations < 2)
        return ds_fail_usage(err, "a score needs at least two models, two rows and two permutations");
    for (size_t m = 0; m < count; m++) {
        if (!check_model(models, m, rows, err))
            return false;
    }

    ds_blas_use_one_thread();
    scoring s = {.models = models, .count = count, .rows = rows, .options = options};
    if (!prepare(&s, ds_pool_threads(pool), err)) {
        ds_arena_free(&s.arena);
        return false;
    }

    ds_pool_run(pool, count * count, match_pair, &s);
    for (size_t m = 0; m < count; m++)
        score_model(&s, m, arena);

    ds_arena_free(&s.arena);
    return ds_check_reserve(err);
}

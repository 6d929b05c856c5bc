/* A paired test over networks alone finds nearly any two models different: whatever chance gave one of them
 * on these images, or at this seed, it has against every peer. So the error has those two sources as well.
 * That of the images is the sum of their squared influences on the difference (the infinitesimal jackknife).
 */
#include "analysis/contrast/difference.h"

#include <math.h>

#include "analysis/common/across.h"
#include "study/scores.h"

/* A model's loadings, and what scales each column to length 1. */
typedef struct {
    const ds_fit_record *fit;
    float *w;
    double *scales;
} loadings;

typedef struct {
    ds_run *run;
    const ds_model *models[2];
    loadings own[2];
    ds_arena arena;

    double *influence;          /* per image */
    double *threshold_slope[2]; /* per column: the difference's derivative by the log of its threshold */
} pairing;

static bool load(const ds_run *run, const ds_model *model, loadings *out, ds_arena *arena)
{
    const ds_fit_record *fit = model->fit;
    *out = (loadings){fit, ds_fit_read(run->study->store, fit, 0, arena, run->err),
                      ds_few(arena, double, fit->width)};

    for (size_t k = 0; k < fit->width; k++) {
        double length = hypot(fit->dims[k].mean, fit->dims[k].deviation) * sqrt((double)fit->rows);
        out->scales[k] = length > 0 ? 1 / length : 0;
    }
    return out->w != NULL;
}

/* One match that adds to a score. */
typedef struct {
    size_t column, partner;
    double cosine, slope; /* of the difference, by the squared cosine */
} term;

/* For columns of length 1, an image moves cos² by 2·cos·a·b − cos²·(a² + b²). */
static void add_terms(pairing *p, const loadings *own, const loadings *peer, const term *terms, size_t count)
{
    for (size_t i = 0; i < own->fit->rows; i++) {
        const float *own_row = own->w + i * own->fit->width;
        const float *peer_row = peer->w + i * peer->fit->width;
        double sum = 0;

        for (const term *t = terms; t < terms + count; t++) {
            double a = own_row[t->column] * own->scales[t->column];
            double b = peer_row[t->partner] * peer->scales[t->partner];
            sum += t->slope * t->cosine * (2 * a * b - t->cosine * (a * a + b * b));
        }
        p->influence[i] += sum;
    }
}

/* `weight` is that of the side's score against this peer, in the difference. */
static bool add_match(pairing *p, size_t side, const ds_model *peer, const loadings *of_peer, double weight,
                      ds_arena *arena)
{
    const ds_model *model = p->models[side];
    ds_pair_side match;
    if (!ds_study_pair(p->run->study, model, peer, arena, &match, p->run->err))
        return false;

    size_t partners = 0;
    for (size_t k = 0; k < match.width; k++)
        partners += match.partner[k] >= 0;

    term *terms = ds_few(arena, term, partners);
    size_t count = 0;
    for (size_t k = 0; k < match.width; k++) {
        double threshold = model->scores->threshold[k];
        double adjusted = match.partner[k] >= 0 ? ds_adjusted_score(match.cos2[k], threshold) : NAN;
        if (!(adjusted > 0))
            continue;

        double slope = weight / (double)partners / (1 - threshold);
        terms[count++] = (term){k, (size_t)match.partner[k], sqrt(match.cos2[k]), slope};
        p->threshold_slope[side][k] -= slope * (1 - adjusted) * threshold;
    }

    add_terms(p, &p->own[side], of_peer, terms, count);
    return true;
}

static bool add_peer(pairing *p, const ds_model *peer, double weight)
{
    ds_arena arena = {0};
    loadings of_peer;

    bool ok = load(p->run, peer, &of_peer, &arena);
    if (ok)
        ok = add_match(p, 0, peer, &of_peer, weight, &arena);
    if (ok)
        ok = add_match(p, 1, peer, &of_peer, -weight, &arena);

    ds_arena_free(&arena);
    return ok;
}

/* A threshold is nearly proportional to the squared mean of its column, at length 1. */
static void add_thresholds(pairing *p, size_t side)
{
    const loadings *own = &p->own[side];
    const ds_fit_record *fit = own->fit;
    double rows = (double)fit->rows;

    for (size_t k = 0; k < fit->width; k++) {
        double slope = p->threshold_slope[side][k];
        if (slope == 0)
            continue;

        for (size_t i = 0; i < fit->rows; i++) {
            double loading = own->w[i * fit->width + k];
            double unit = loading * own->scales[k];
            p->influence[i] += slope * ((2 * loading / fit->dims[k].mean - 1) / rows - unit * unit);
        }
    }
}

/* `weights` has each model's in the mean over the peers. */
static bool sum_influences(pairing *p, const double *weights)
{
    ds_run *run = p->run;
    p->influence = ds_new(&p->arena, double, run->study->images->count, run->err);
    if (!p->influence)
        return false;

    for (size_t side = 0; side < 2; side++) {
        p->threshold_slope[side] = ds_few(&p->arena, double, p->models[side]->fit->width);
        if (!load(run, p->models[side], &p->own[side], &p->arena))
            return false;
    }

    for (size_t m = 0; m < run->model_count; m++) {
        double done = (double)m / (double)run->model_count;
        if (!ds_progress_report(run->resources.progress, done, run->err, "weighing images"))
            return false;
        if (weights[m] > 0 && !add_peer(p, run->models[m], weights[m]))
            return false;
    }

    add_thresholds(p, 0);
    add_thresholds(p, 1);
    return true;
}

static bool error_of_images(ds_run *run, const size_t pair[2], const double *weights, ds_error_source *source)
{
    size_t images = run->study->images->count;
    double bytes = (double)images * (double)(3 * run->widest * sizeof(float) + sizeof(double));
    if (!ds_run_check_memory(run, bytes, "use a lower rank"))
        return false;

    pairing p = {.run = run, .models = {run->models[pair[0]], run->models[pair[1]]}};
    bool ok = sum_influences(&p, weights);

    double squares = 0, fourths = 0;
    for (size_t i = 0; ok && i < images; i++) {
        double square = p.influence[i] * p.influence[i];
        squares += square;
        fourths += square * square;
    }
    ds_arena_free(&p.arena);

    /* A variance that few images make up is itself uncertain. */
    *source = (ds_error_source){squares, 2 * squares * squares / fourths};
    return ok;
}

/* A model with one seed is taken to vary as the other does. NaN if both have one. */
static ds_error_source error_of_seeds(const ds_model *model, const ds_model *other)
{
    ds_estimate u = ds_universality_of((ds_address){model, DS_NONE});
    if (isnan(u.seed_variance))
        u = ds_universality_of((ds_address){other, DS_NONE});
    return (ds_error_source){u.seed_variance, (double)u.seeds - 1};
}

/* Both models' scores against model m. They stay NaN unless it is a peer of both. */
static bool score_against(ds_run *run, const size_t pair[2], size_t m, double *const scores[2])
{
    scores[0][m] = scores[1][m] = NAN;
    if (!ds_run_is_peer(run, pair[0], m) || !ds_run_is_peer(run, pair[1], m))
        return true;

    ds_peer_scores found[2];
    for (size_t side = 0; side < 2; side++)
        if (!ds_scores_against(run->study, run->models[pair[side]], run->models[m], run->arena, &found[side],
                               run->err))
            return false;

    if (!isnan(found[0].mean) && !isnan(found[1].mean)) {
        scores[0][m] = found[0].mean;
        scores[1][m] = found[1].mean;
    }
    return true;
}

static bool list_peers(ds_run *run, const size_t pair[2], ds_difference *difference, bool *is_common)
{
    double *scores[2] = {ds_few(run->arena, double, run->model_count),
                         ds_few(run->arena, double, run->model_count)};
    const char **names = ds_few(run->arena, const char *, run->network_count);

    for (size_t m = 0; m < run->model_count; m++) {
        if (!score_against(run, pair, m, scores))
            return false;

        is_common[m] = !isnan(scores[0][m]);
        names[run->network_of[m]] = run->models[m]->network;
    }

    const double *first = ds_run_network_means(run, scores[0]);
    const double *second = ds_run_network_means(run, scores[1]);
    for (size_t n = 0; n < run->network_count; n++)
        if (!isnan(first[n]))
            ds_append(run->arena, difference->peers, difference->peer_count,
                      (ds_common_peer){names[n], {first[n], second[n]}});
    return true;
}

bool ds_run_difference(ds_run *run, const size_t pair[2], ds_difference *difference)
{
    *difference = (ds_difference){0};
    bool *is_common = ds_few(run->arena, bool, run->model_count);
    if (!list_peers(run, pair, difference, is_common))
        return false;

    ds_moments sides[2] = {{0}}, differences = {0};
    for (size_t n = 0; n < difference->peer_count; n++) {
        const double *scores = difference->peers[n].scores;
        ds_moments_add(&sides[0], scores[0]);
        ds_moments_add(&sides[1], scores[1]);
        ds_moments_add(&differences, scores[0] - scores[1]);
    }

    difference->universality[0] = ds_moments_mean(sides[0]);
    difference->universality[1] = ds_moments_mean(sides[1]);
    difference->test = (ds_inferred){ds_moments_mean(differences), NAN, NAN, NAN};
    if (difference->peer_count < DS_LEAST_PEERS)
        return true;

    double networks = (double)difference->peer_count;
    ds_error_source of_networks = {differences.squares / (networks * (networks - 1)), networks - 1};

    ds_error_source of_images;
    double *weights = ds_few(run->arena, double, run->model_count);
    ds_run_peer_weights(run, pair[0], is_common, weights);
    if (!error_of_images(run, pair, weights, &of_images))
        return false;

    const ds_model *first = run->models[pair[0]], *second = run->models[pair[1]];
    const ds_error_source sources[] = {of_networks, of_images, error_of_seeds(first, second),
                                       error_of_seeds(second, first)};
    difference->test = ds_satterthwaite_test(difference->test.value, sources, DS_COUNT(sources));

    /* Each U lies between 0 and 1. */
    if (difference->test.low < -1)
        difference->test.low = -1;
    if (difference->test.high > 1)
        difference->test.high = 1;
    return true;
}

/* Least squares has coefficients b and residuals e on axes of squared lengths λ. At penalty α the residuals
 * are e + s, with s = U·(b·α/(λ+α)), and leaving row i out multiplies its squared residual by dᵢ = 1/(1 −
 * hᵢ)², where hᵢ = 1/n + Σ uᵢⱼ²/(λⱼ+α). So the error is Σde² + Σds² + 2Σdes.
 *
 * Forming s is what costs, but ‖s‖² is known without it, and s is orthogonal to e. Then Σds² lies between
 * ‖s‖² and max(d)·‖s‖², and |Σdes| ≤ ‖s‖·‖(d − m)e‖ for any constant m. Those bounds rule most penalties out.
 * The rest are worked out in float32, which is enough because e + s keeps its relative precision even where
 * the fit is nearly perfect. */
#include "math/penalty.h"

#include <float.h>
#include <math.h>

#include "base/pages.h"
#include "base/small.h"
#include "math/blas.h"
#include "math/lanes.h"

enum { TILE = DS_PENALTY_TILE, LANES = 16, BATCH = 128 };

struct ds_penalty_search {
    ds_least_squares fit;
    size_t count; /* of penalties */
    double *alphas;
    double *inverses; /* axes × penalties: 1/(λ+α) */

    /* What takes each to a size that float32 can square. */
    double *axis_units, *target_units;

    double *leverage; /* of a tile: rows × penalties, without the 1/n */
    double *factors;  /* of a tile, a row of: d − 1 for each penalty, (d − 1)² for each, and 1 */
    double *sums;     /* of e² times each of those: a row of targets for each */
    double *most;     /* per penalty, the largest d − 1 */

    /* Tile after tile, each with TILE values for every axis, target or penalty; rows beyond the last are 0.
     */
    size_t tiles;
    float *u, *e, *weights; /* a weight is √d */
};

typedef struct {
    size_t target, penalty;
    double error;
} candidate;

/* The penalties are evenly spaced in their logarithms. */
static void tabulate_penalties(ds_penalty_search *search, ds_penalties range)
{
    const ds_least_squares *fit = &search->fit;
    for (size_t k = 0; k < range.count; k++) {
        double along = k ? (double)k / (double)(range.count - 1) : 0;
        search->alphas[k] = range.least * pow(range.most / range.least, along);
        for (size_t a = 0; a < fit->axes; a++)
            search->inverses[a * range.count + k] = 1 / (fit->lengths[a] + search->alphas[k]);
    }
}

static void choose_units(ds_penalty_search *search)
{
    const ds_least_squares *fit = &search->fit;
    for (size_t a = 0; a < fit->axes; a++)
        search->axis_units[a] = 1 / sqrt(fit->lengths[a]);

    for (size_t target = 0; target < fit->targets; target++) {
        double explained = 0;
        for (size_t a = 0; a < fit->axes; a++)
            explained += pow(fit->b[a * fit->targets + target], 2) * fit->lengths[a];
        search->target_units[target] = explained > 0 ? 1 / sqrt(explained) : 1;
    }
}

static size_t factor_count(const ds_penalty_search *search)
{
    return 2 * search->count + 1;
}

static bool allocate(ds_penalty_search *search, ds_arena *arena, ds_error *err)
{
    size_t penalties = search->count, axes = search->fit.axes, targets = search->fit.targets;
    search->alphas = ds_few(arena, double, penalties);
    search->most = ds_few(arena, double, penalties);

    search->inverses = ds_new(arena, double, (axes * penalties), err);
    search->axis_units = ds_new(arena, double, axes, err);
    search->target_units = ds_new(arena, double, targets, err);
    if (!search->inverses || !search->axis_units || !search->target_units)
        return false;

    search->leverage = ds_new(arena, double, (TILE * penalties), err);
    search->factors = ds_new(arena, double, factor_count(search) * TILE, err);
    search->sums = ds_new(arena, double, factor_count(search) * targets, err);
    if (!search->leverage || !search->factors || !search->sums)
        return false;

    size_t padded_rows = (search->fit.rows + TILE - 1) / TILE * TILE;
    size_t kept = padded_rows * (axes + targets + penalties);
    search->u = ds_new(arena, float, kept, err);
    if (!search->u)
        return false;

    /* Among many rows, every search gets fresh pages, and faults on small ones cost a quarter of the time. */
    ds_ask_for_large_pages(search->u, kept * sizeof *search->u);
    search->e = search->u + padded_rows * axes;
    search->weights = search->e + padded_rows * targets;
    return true;
}

ds_penalty_search *ds_penalty_search_new(const ds_least_squares *fit, ds_penalties penalties, ds_arena *arena,
                                         ds_error *err)
{
    ds_penalty_search *search = ds_one(arena, ds_penalty_search);
    search->fit = *fit;
    search->count = penalties.count;
    if (!allocate(search, arena, err))
        return NULL;

    tabulate_penalties(search, penalties);
    choose_units(search);
    return search;
}

/* Keeps a scaled and transposed copy of a tile, and squares the tile. The copy is far from the cache, so it
 * is written in order. */
DS_VECTORISED static void keep_and_square(double *restrict tile, size_t rows, size_t width,
                                          const double *restrict units, float *restrict kept)
{
    for (size_t j = 0; j < width; j++)
        for (size_t i = 0; i < rows; i++)
            kept[j * TILE + i] = (float)(tile[i * width + j] * units[j]);

    size_t i = 0;
    for (; i + LANES <= rows * width; i += LANES)
        for (size_t l = 0; l < LANES; l++)
            tile[i + l] *= tile[i + l];
    for (; i < rows * width; i++)
        tile[i] *= tile[i];
}

/* From the leverage of a tile's rows: their weights, and the factors of their squared residuals. */
static void weigh_rows(ds_penalty_search *search, size_t count, float *weights)
{
    size_t penalties = search->count;
    double less_intercept = 1 - 1 / (double)search->fit.rows;

    for (size_t i = 0; i < count; i++) {
        double *factors = search->factors + i * factor_count(search);
        for (size_t k = 0; k < penalties; k++) {
            double weight = 1 / DS_MAX(less_intercept - search->leverage[i * penalties + k], DBL_EPSILON);
            weights[k * TILE + i] = (float)weight;

            double excess = weight * weight - 1;
            factors[k] = excess;
            factors[penalties + k] = excess * excess;
            search->most[k] = DS_MAX(search->most[k], excess);
        }
        factors[2 * penalties] = 1;
    }
}

void ds_penalty_search_add(ds_penalty_search *search, size_t count, double *u, double *residuals)
{
    size_t penalties = search->count, axes = search->fit.axes, targets = search->fit.targets;
    size_t first = search->tiles * TILE;
    search->tiles++;

    keep_and_square(u, count, axes, search->axis_units, search->u + first * axes);
    keep_and_square(residuals, count, targets, search->target_units, search->e + first * targets);

    ds_dgemm(DS_A_B, count, penalties, axes, 1, u, axes, search->inverses, penalties, 0, search->leverage,
             penalties);
    weigh_rows(search, count, search->weights + first * penalties);

    size_t width = factor_count(search);
    ds_dgemm(DS_AT_B, width, targets, count, 1, search->factors, width, residuals, targets, 1, search->sums,
             targets);
}

/* The coefficient of s on an axis of length 1. */
static double shift(const ds_penalty_search *search, size_t axis, size_t target, size_t penalty)
{
    return search->fit.b[axis * search->fit.targets + target] * search->alphas[penalty] *
           search->inverses[axis * search->count + penalty] / search->axis_units[axis];
}

/* Of the error, less Σe². */
static void bound_error(const ds_penalty_search *search, size_t target, size_t penalty, double *low,
                        double *high)
{
    const double rounding = 1e-12;
    const double *sums = search->sums + target;
    size_t stride = search->fit.targets;
    double first = sums[penalty * stride];                    /* Σ(d − 1)e² */
    double second = sums[(search->count + penalty) * stride]; /* Σ(d − 1)²e² */
    double plain = sums[2 * search->count * stride];          /* Σe² */

    double squares = 0; /* ‖s‖² */
    for (size_t a = 0; a < search->fit.axes; a++)
        squares += pow(shift(search, a, target, penalty), 2);

    /* ‖(d − m)e‖², at the m that makes it least. */
    double taken_by_m = plain > 0 ? first * first / plain : 0;
    double spread = fmax(0, second - taken_by_m) + rounding * second;
    double cross = 2 * sqrt(squares * spread);

    *low = first + squares - cross;
    *high = first + squares * (1 + search->most[penalty]) + cross;
}

/* Sets the target's α to the first that may be best, and lists them all if there are several. */
static size_t list_candidates(const ds_penalty_search *search, size_t target, double *alpha, candidate *list)
{
    /* For now, the list holds each penalty's lower bound. */
    double least_high = INFINITY;
    for (size_t k = 0; k < search->count; k++) {
        double high;
        bound_error(search, target, k, &list[k].error, &high);
        least_high = fmin(least_high, high);
    }

    size_t count = 0;
    for (size_t k = 0; k < search->count; k++) {
        bool is_ruled_out = list[k].error > least_high;
        if (!is_ruled_out)
            list[count++] = (candidate){target, k, 0};
    }

    *alpha = search->alphas[list[0].penalty];
    return count > 1 ? count : 0;
}

DS_VECTORISED static void add_penalty_errors(candidate *list, size_t count, const float *shifts,
                                             const float *e, const float *weights)
{
    for (size_t c = 0; c < count; c++) {
        const float *s = shifts + c * TILE;
        const float *residual = e + list[c].target * TILE;
        const float *weight = weights + list[c].penalty * TILE;

        float sums[LANES] = {0};
        for (size_t i = 0; i < TILE; i += LANES)
            for (size_t l = 0; l < LANES; l++) {
                float left_out = (residual[i + l] + s[i + l]) * weight[i + l];
                sums[l] += left_out * left_out;
            }

        /* In pairs, so that no addition waits for the last. */
        for (size_t l = 0; l < LANES / 2; l++)
            sums[l] += sums[l + LANES / 2];
        list[c].error += ((double)(sums[0] + sums[4]) + (sums[1] + sums[5])) +
                         ((double)(sums[2] + sums[6]) + (sums[3] + sums[7]));
    }
}

static bool work_out(const ds_penalty_search *search, candidate *list, size_t count, ds_arena *arena,
                     ds_error *err)
{
    size_t axes = search->fit.axes;
    float *coefficients = ds_new(arena, float, (count * axes), err);
    float *shifts = ds_new(arena, float, (BATCH * TILE), err);
    if (!coefficients || !shifts)
        return false;

    for (size_t c = 0; c < count; c++) {
        double unit = search->target_units[list[c].target];
        for (size_t a = 0; a < axes; a++)
            coefficients[c * axes + a] = (float)(shift(search, a, list[c].target, list[c].penalty) * unit);
    }

    for (size_t row = 0; row < search->tiles * TILE; row += TILE) {
        const float *u = search->u + row * axes;
        const float *e = search->e + row * search->fit.targets;
        const float *weights = search->weights + row * search->count;

        for (size_t first = 0; first < count; first += BATCH) {
            size_t size = DS_MIN((size_t)BATCH, count - first);
            ds_sgemm(DS_A_B, size, TILE, axes, 1, coefficients + first * axes, axes, u, TILE, 0, shifts,
                     TILE);
            add_penalty_errors(list + first, size, shifts, e, weights);
        }
    }
    return true;
}

const double *ds_penalty_search_end(const ds_penalty_search *search, ds_arena *arena, ds_error *err)
{
    size_t targets = search->fit.targets;
    double *alphas = ds_new(arena, double, targets, err);
    candidate *list = ds_new(arena, candidate, (targets * search->count), err);
    if (!alphas || !list)
        return NULL;

    size_t count = 0;
    for (size_t target = 0; target < targets; target++)
        count += list_candidates(search, target, &alphas[target], list + count);
    if (!work_out(search, list, count, arena, err))
        return NULL;

    /* A target's candidates stand together. */
    size_t best = 0;
    for (size_t c = 0; c < count; c++) {
        if (list[c].target != list[best].target || list[c].error < list[best].error)
            best = c;
        alphas[list[c].target] = search->alphas[list[best].penalty];
    }
    return alphas;
}

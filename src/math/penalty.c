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

#include "math/blas.h"
#include "math/lanes.h"

enum { TILE = DS_PENALTY_TILE, LANES = 16, BATCH = 128 };

struct ds_penalty_search {
    ds_least_squares fit;
    size_t count; /* of penalties */
    double *alphas;
    double *inverses; /* axes × penalties: 1/(λ+α) */
    double *units;    /* per axis, then per target: what takes it to a size that float32 can square */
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

static void tabulate(ds_penalty_search *search, ds_penalties range)
{
    const ds_least_squares *fit = &search->fit;
    for (size_t k = 0; k < range.count; k++) {
        search->alphas[k] =
            range.least * pow(range.most / range.least, k ? (double)k / (double)(range.count - 1) : 0);
        for (size_t a = 0; a < fit->axes; a++)
            search->inverses[a * range.count + k] = 1 / (fit->lengths[a] + search->alphas[k]);
    }
    for (size_t a = 0; a < fit->axes; a++)
        search->units[a] = 1 / sqrt(fit->lengths[a]);
    for (size_t s = 0; s < fit->targets; s++) {
        double explained = 0;
        for (size_t a = 0; a < fit->axes; a++)
            explained += pow(fit->b[a * fit->targets + s], 2) * fit->lengths[a];
        search->units[fit->axes + s] = explained > 0 ? 1 / sqrt(explained) : 1;
    }
}

ds_penalty_search *ds_penalty_search_new(const ds_least_squares *fit, ds_penalties penalties, ds_arena *arena,
                                         ds_error *err)
{
    size_t k = penalties.count, q = fit->axes, t = fit->targets,
           padded = (fit->rows + TILE - 1) / TILE * TILE;
    ds_penalty_search *s = ds_new(arena, ds_penalty_search, 1, err);
    bool ok = s && (s->alphas = ds_new(arena, double, k, err)) &&
              (s->inverses = ds_new(arena, double, (q * k), err)) &&
              (s->units = ds_new(arena, double, q + t, err)) &&
              (s->leverage = ds_new(arena, double, (TILE * k), err)) &&
              (s->factors = ds_new(arena, double, (2 * k + 1) * TILE, err)) &&
              (s->sums = ds_new(arena, double, (2 * k + 1) * t, err)) &&
              (s->most = ds_new(arena, double, k, err)) && (s->u = ds_new(arena, float, (padded * q), err)) &&
              (s->e = ds_new(arena, float, (padded * t), err)) &&
              (s->weights = ds_new(arena, float, (padded * k), err));
    if (!ok)
        return NULL;
    s->fit = *fit;
    s->count = k;
    tabulate(s, penalties);
    return s;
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

void ds_penalty_search_add(ds_penalty_search *search, size_t count, double *u, double *residuals)
{
    size_t q = search->fit.axes, t = search->fit.targets, penalties = search->count,
           width = 2 * penalties + 1;
    size_t first = search->tiles++ * TILE;
    keep_and_square(u, count, q, search->units, search->u + first * q);
    keep_and_square(residuals, count, t, search->units + q, search->e + first * t);
    ds_dgemm(DS_A_B, count, penalties, q, 1, u, q, search->inverses, penalties, 0, search->leverage,
             penalties);
    double rest = 1 - 1 / (double)search->fit.rows;
    for (size_t i = 0; i < count; i++) {
        double *factors = search->factors + i * width;
        for (size_t k = 0; k < penalties; k++) {
            double weight = 1 / DS_MAX(rest - search->leverage[i * penalties + k], DBL_EPSILON);
            search->weights[first * penalties + k * TILE + i] = (float)weight;
            factors[k] = weight * weight - 1;
            factors[penalties + k] = factors[k] * factors[k];
            search->most[k] = DS_MAX(search->most[k], factors[k]);
        }
        factors[width - 1] = 1;
    }
    ds_dgemm(DS_AT_B, width, t, count, 1, search->factors, width, residuals, t, 1, search->sums, t);
}

/* The coefficient of s on an axis of length 1. */
static double shift(const ds_penalty_search *search, size_t axis, size_t target, size_t penalty)
{
    return search->fit.b[axis * search->fit.targets + target] * search->alphas[penalty] *
           search->inverses[axis * search->count + penalty] / search->units[axis];
}

/* Of the error, less Σe². */
static void bound_error(const ds_penalty_search *search, size_t target, size_t penalty, double *low,
                        double *high)
{
    const double *sums = search->sums + target;
    size_t t = search->fit.targets;
    double first = sums[penalty * t], second = sums[(search->count + penalty) * t],
           plain = sums[2 * search->count * t];
    double squares = 0;
    for (size_t a = 0; a < search->fit.axes; a++)
        squares += pow(shift(search, a, target, penalty), 2);
    double spread = fmax(0, second - (plain > 0 ? first * first / plain : 0)) + 1e-12 * second;
    double cross = 2 * sqrt(squares * spread);
    *low = first + squares - cross;
    *high = first + squares * (1 + search->most[penalty]) + cross;
}

/* Sets the target's α to the first that may be best, and lists them all if there are several. */
static size_t list_candidates(const ds_penalty_search *search, size_t target, double *alpha, candidate *list)
{
    double least = INFINITY, high;
    for (size_t k = 0; k < search->count; k++) {
        bound_error(search, target, k, &list[k].error, &high);
        least = fmin(least, high);
    }
    size_t count = 0;
    for (size_t k = 0; k < search->count; k++)
        if (!(list[k].error > least))
            list[count++] = (candidate){target, k, 0};
    *alpha = search->alphas[list[0].penalty];
    return count > 1 ? count : 0;
}

DS_VECTORISED static void add_penalty_errors(candidate *list, size_t count, const float *shifts,
                                             const float *e, const float *weights)
{
    for (size_t c = 0; c < count; c++) {
        const float *s = shifts + c * TILE, *residual = e + list[c].target * TILE,
                    *weight = weights + list[c].penalty * TILE;
        float sums[LANES] = {0};
        for (size_t i = 0; i < TILE; i += LANES)
            for (size_t l = 0; l < LANES; l++) {
                float left_out = (residual[i + l] + s[i + l]) * weight[i + l];
                sums[l] += left_out * left_out;
            }
        for (size_t l = 0; l < LANES / 2; l++)
            sums[l] += sums[l + LANES / 2];
        list[c].error += ((double)(sums[0] + sums[4]) + (sums[1] + sums[5])) +
                         ((double)(sums[2] + sums[6]) + (sums[3] + sums[7]));
    }
}

static bool work_out(const ds_penalty_search *search, candidate *list, size_t count, ds_arena *arena,
                     ds_error *err)
{
    size_t q = search->fit.axes;
    float *coefficients = ds_new(arena, float, (count * q), err),
          *shifts = ds_new(arena, float, (BATCH * TILE), err);
    if (!coefficients || !shifts)
        return false;
    for (size_t c = 0; c < count; c++)
        for (size_t a = 0; a < q; a++)
            coefficients[c * q + a] = (float)(shift(search, a, list[c].target, list[c].penalty) *
                                              search->units[q + list[c].target]);
    for (size_t row = 0; row < search->tiles * TILE; row += TILE)
        for (size_t first = 0; first < count; first += BATCH) {
            size_t size = DS_MIN((size_t)BATCH, count - first);
            ds_sgemm(DS_A_B, size, TILE, q, 1, coefficients + first * q, q, search->u + row * q, TILE, 0,
                     shifts, TILE);
            add_penalty_errors(list + first, size, shifts, search->e + row * search->fit.targets,
                               search->weights + row * search->count);
        }
    return true;
}

const double *ds_penalty_search_end(const ds_penalty_search *search, ds_arena *arena, ds_error *err)
{
    double *alphas = ds_new(arena, double, search->fit.targets, err);
    candidate *list = ds_new(arena, candidate, (search->fit.targets * search->count), err);
    size_t count = 0;
    for (size_t s = 0; alphas && list && s < search->fit.targets; s++)
        count += list_candidates(search, s, &alphas[s], list + count);
    if (!alphas || !list || !work_out(search, list, count, arena, err))
        return NULL;
    for (size_t c = 0, best = 0; c < count; c++) {
        if (list[c].target != list[best].target || list[c].error < list[best].error)
            best = c;
        alphas[list[c].target] = search->alphas[list[best].penalty];
    }
    return alphas;
}

#include "method/null.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_float.h>
#include <math.h>
#include <string.h>

#include "base/random.h"
#include "math/blas.h"
#include "math/lanes.h"

/* A normal number is looked up among equally likely quantiles, five to a random word. */
enum { QUANTILE_BITS = 12, QUANTILES = 1 << QUANTILE_BITS, PER_WORD = 64 / QUANTILE_BITS };
enum { DRAWS_BETWEEN_ASKING = 16 };
static const double percentile = 0.95;

struct ds_null {
    ds_null_options options;
    bool (*go_on)(void *context);
    void *context;
    float *scores; /* `draws` for each column of one side, then of the other */

    uint32_t *order; /* the shuffle */

    float *quantiles;
    double *factor;
    float *sums[2], *root[2];
    float *mean, *noise, *half_way;
};

static void tabulate_normal(float *quantiles)
{
    double squares = 0;
    for (size_t i = 0; i < QUANTILES; i++) {
        quantiles[i] = (float)gsl_cdf_ugaussian_Pinv(((double)i + 0.5) / QUANTILES);
        squares += (double)quantiles[i] * quantiles[i];
    }
    for (size_t i = 0; i < QUANTILES; i++)
        quantiles[i] = (float)(quantiles[i] * sqrt(QUANTILES / squares));
}

static bool make_room_for_moments(ds_null *null, size_t most, ds_arena *arena, ds_error *err)
{
    float **squares[] = {&null->root[0], &null->root[1], &null->mean, &null->noise, &null->half_way};
    for (size_t i = 0; i < DS_COUNT(squares); i++) {
        *squares[i] = ds_new(arena, float, most *most + PER_WORD, err);
        if (!*squares[i])
            return false;
    }
    null->factor = ds_new(arena, double, most *most, err);
    null->quantiles = null->factor ? ds_new(arena, float, QUANTILES + 2 * most, err) : NULL;
    if (!null->quantiles)
        return false;
    null->sums[0] = null->quantiles + QUANTILES;
    null->sums[1] = null->sums[0] + most;
    tabulate_normal(null->quantiles);
    return true;
}

ds_null *ds_null_new(ds_null_options options, size_t rows, size_t most, bool (*go_on)(void *context),
                     void *context, ds_arena *arena, ds_error *err)
{
    ds_null *null = ds_new(arena, ds_null, 1, err);
    if (!null)
        return NULL;
    *null = (ds_null){.options = options, .go_on = go_on, .context = context};
    null->scores = ds_new(arena, float, 2 * most * options.draws, err);
    if (!null->scores)
        return NULL;
    if (options.moments)
        return make_room_for_moments(null, most, arena, err) ? null : NULL;
    null->order = ds_new(arena, uint32_t, rows, err);
    return null->order ? null : NULL;
}

uint64_t ds_null_bytes(ds_null_options options, size_t rows, size_t most)
{
    return sizeof(float) * (2 * (uint64_t)most * options.draws + (options.moments ? 7 * most * most : rows));
}

/* Cholesky's factor of the centred columns' Gram matrix, over the square root of `divisor`. A column that
 * the earlier ones explain to within float32's rounding adds no direction of its own. */
static void factor_covariance(const float *gram, const float *sums, size_t rows, size_t width, double divisor,
                              double *factor, float *root)
{
    const double least_pivot = 1e-5, scale = 1 / sqrt(divisor);
    memset(root, 0, width * width * sizeof *root);
    for (size_t i = 0; i < width; i++) {
        for (size_t j = 0; j <= i; j++) {
            double rest = gram[i * width + j] - (double)sums[i] * sums[j] / (double)rows;
            for (size_t k = 0; k < j; k++)
                rest -= factor[i * width + k] * factor[j * width + k];
            if (j == i)
                factor[i * width + i] = rest > least_pivot ? sqrt(rest) : 0;
            else
                factor[i * width + j] = factor[j * width + j] > 0 ? rest / factor[j * width + j] : 0;
            root[i * width + j] = (float)(factor[i * width + j] * scale);
        }
    }
}

/* Under a shuffle, AᵀB has mean (ΣA)ᵀ(ΣB)/N and covariance (AᵀA ⊗ BᵀB)/(N - 1) of the centred columns. */
static void take_moments(ds_null *null, ds_matcher *matcher, const ds_unit_columns *const sides[2])
{
    size_t rows = sides[0]->rows;
    for (size_t side = 0; side < 2; side++) {
        ds_unit_column_sums(sides[side], null->sums[side]);
        ds_matcher_compare(matcher, sides[side], sides[side], NULL);
        double divisor = side == 0 && rows > 1 ? (double)(rows - 1) : 1;
        factor_covariance(matcher->cosines, null->sums[side], rows, sides[side]->width, divisor, null->factor,
                          null->root[side]);
    }
    size_t height = matcher->width[0] = sides[0]->width, width = matcher->width[1] = sides[1]->width;
    for (size_t i = 0; i < height; i++) {
        for (size_t j = 0; j < width; j++)
            null->mean[i * width + j] = (float)((double)null->sums[0][i] * null->sums[1][j] / (double)rows);
    }
}

static void draw_noise(ds_null *null, size_t height, size_t width, ds_random *random)
{
    for (size_t i = 0; i < height * width; i += PER_WORD) {
        uint64_t word = ds_random_next(random);
#pragma GCC unroll 5
        for (size_t part = 0; part < PER_WORD; part++)
            null->noise[i + part] = null->quantiles[word >> (part * QUANTILE_BITS) & (QUANTILES - 1)];
    }
    ds_sgemm(DS_A_B, height, width, height, 1, null->root[0], height, null->noise, width, 0, null->half_way,
             width);
    ds_sgemm(DS_A_BT, height, width, width, 1, null->half_way, width, null->root[1], width, 0, null->noise,
             width);
}

DS_VECTORISED static void add_noise(float *restrict cosines, const float *restrict mean,
                                    const float *restrict noise, float sign, size_t count)
{
    size_t whole = count / 16 * 16;
    for (size_t i = 0; i < whole; i++)
        cosines[i] = mean[i] + sign * noise[i];
    for (size_t i = whole; i < count; i++)
        cosines[i] = mean[i] + sign * noise[i];
}

/* The Gaussian is symmetric, so each noise serves twice, with either sign. */
static void draw_from_moments(ds_null *null, ds_matcher *matcher, size_t draw, ds_random *random)
{
    if (draw % 2 == 0)
        draw_noise(null, matcher->width[0], matcher->width[1], random);
    add_noise(matcher->cosines, null->mean, null->noise, draw % 2 ? -1 : 1,
              matcher->width[0] * matcher->width[1]);
}

/* Selects rather than sorts, which would take as long as making the draws. */
static double upper_percentile(float *scores, size_t count)
{
    double position = percentile * (double)(count - 1);
    size_t below = (size_t)position;
    double low = gsl_stats_float_select(scores, 1, count, below);
    double high = gsl_stats_float_select(scores, 1, count, DS_MIN(below + 1, count - 1));
    return low + (position - (double)below) * (high - low);
}

bool ds_null_thresholds(ds_null *null, ds_matcher *matcher, const ds_unit_columns *a,
                        const ds_unit_columns *b, uint64_t seed, double *const thresholds[2])
{
    size_t draws = null->options.draws;
    float *scores[2] = {null->scores, null->scores + a->width * draws};
    ds_random random = ds_random_start(seed, 0);
    if (null->options.moments)
        take_moments(null, matcher, (const ds_unit_columns *[]){a, b});
    for (uint32_t row = 0; null->order && row < a->rows; row++)
        null->order[row] = row;
    for (size_t draw = 0; draw < draws; draw++) {
        if (draw % DRAWS_BETWEEN_ASKING == 0 && null->go_on && !null->go_on(null->context))
            return false;
        if (null->options.moments) {
            draw_from_moments(null, matcher, draw, &random);
        } else {
            ds_random_shuffle(&random, null->order, a->rows);
            ds_matcher_compare(matcher, a, b, null->order);
        }
        ds_matcher_assign(matcher, draw > 0);
        for (size_t side = 0; side < 2; side++) {
            for (size_t k = 0; k < matcher->width[side]; k++)
                scores[side][k * draws + draw] = (float)matcher->cos2[side][k];
        }
    }
    for (size_t side = 0; side < 2; side++) {
        for (size_t k = 0; k < matcher->width[side]; k++)
            thresholds[side][k] = upper_percentile(scores[side] + k * draws, draws);
    }
    return true;
}

/* The constants are counts of operations at the sgemm rate that take as long as the measured step. */
static double assignment_operations(double width)
{
    return width * (4e3 + width * (250 + width));
}

double ds_pair_seconds(size_t rows, size_t width, double rate)
{
    double r = (double)width;
    return ((double)rows * 2 * r * (r + 28) + assignment_operations(r)) / rate;
}

double ds_null_seconds(ds_null_options options, size_t rows, size_t width, double rate)
{
    double r = (double)width, draws = (double)options.draws, pair = ds_pair_seconds(rows, width, rate);
    if (options.moments)
        return 2 * pair + draws * (2 * r * r * (r + 100) + assignment_operations(r)) / rate;
    return draws * (pair + (double)rows * (200 + 30 * r) / rate);
}

/* Each draw either shuffles the rows and multiplies, or takes the cosines from a Gaussian with a shuffle's
 * mean and covariance. Where a few images carry a column, its cosines are far from Gaussian: those loadings,
 * the spikes, are taken out of the moments and set against random rows one by one. */
#include "method/null.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_float.h>
#include <math.h>
#include <string.h>

#include "base/random.h"
#include "base/small.h"
#include "math/blas.h"
#include "math/lanes.h"

/* A normal number is looked up among equally likely quantiles, five to a random word. */
enum { QUANTILE_BITS = 12, QUANTILES = 1 << QUANTILE_BITS, PER_WORD = 64 / QUANTILE_BITS };
enum { DRAWS_BETWEEN_ASKING = 16, FLOAT_LANES = 16 };
static const double PERCENTILE = 0.95;
/* Of a column of length 1: a squared length below this is lost in the rounding of float32 products. */
static const double ROUNDING = 1e-5;

/* A column has spikes if its cosine with some other could be more skewed than this under a shuffle. They are
 * the loadings with more than 1/MOST_SPIKES of its variance. */
static const double MOST_SKEW = 0.5;
enum { MOST_SPIKES = 500 };

typedef struct {
    size_t row, column;
    float excess; /* over the column's mean */
} spike;

/* Of each column of one side. */
typedef struct {
    double *sums, *cubes;
    float *root; /* of the columns' covariance */
} side_moments;

struct ds_null {
    ds_null_options options;
    bool (*go_on)(void *context);
    void *context;
    float *scores; /* `draws` for each column of one side, then of the other */

    uint32_t *order; /* the shuffle */

    side_moments sides[2];
    float *quantiles;
    double *factor;
    float *mean, *noise, *half_way;

    spike *spikes; /* of the first side, by row */
    size_t spike_count;
    double *spike_from; /* per column, the loading above which it has one */
    float *smooth;      /* the first side without them */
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

static bool make_room_for_moments(ds_null *null, size_t rows, size_t most, ds_arena *arena, ds_error *err)
{
    float **squares[] = {&null->sides[0].root, &null->sides[1].root, &null->mean, &null->noise,
                         &null->half_way};
    for (size_t i = 0; i < DS_COUNT(squares); i++) {
        *squares[i] = ds_new(arena, float, (most * most + PER_WORD), err);
        if (!*squares[i])
            return false;
    }

    for (size_t side = 0; side < 2; side++) {
        null->sides[side].sums = ds_few(arena, double, most);
        null->sides[side].cubes = ds_few(arena, double, most);
    }
    null->spike_from = ds_few(arena, double, most);
    null->quantiles = ds_few(arena, float, QUANTILES);
    tabulate_normal(null->quantiles);

    null->factor = ds_new(arena, double, (most * most), err);
    null->spikes = ds_new(arena, spike, (MOST_SPIKES * most), err);
    null->smooth = ds_new(arena, float, (rows * most), err);
    return null->factor && null->spikes && null->smooth;
}

ds_null *ds_null_new(ds_null_options options, size_t rows, size_t most, bool (*go_on)(void *context),
                     void *context, ds_arena *arena, ds_error *err)
{
    ds_null *null = ds_one(arena, ds_null);
    *null = (ds_null){.options = options, .go_on = go_on, .context = context};

    null->scores = ds_new(arena, float, 2 * most * options.draws, err);
    if (!null->scores)
        return NULL;

    if (options.moments)
        return make_room_for_moments(null, rows, most, arena, err) ? null : NULL;

    null->order = ds_new(arena, uint32_t, rows, err);
    return null->order ? null : NULL;
}

uint64_t ds_null_bytes(ds_null_options options, size_t rows, size_t most)
{
    uint64_t scores = 2 * sizeof(float) * most * options.draws;
    if (!options.moments)
        return scores + rows * sizeof(uint32_t);

    uint64_t squares = (5 * sizeof(float) + sizeof(double)) * most * most;
    return scores + squares + most * (rows * sizeof(float) + MOST_SPIKES * sizeof(spike));
}

DS_VECTORISED static void add_cubes(double *restrict cubes, const float *restrict row, size_t width)
{
    size_t whole = width / FLOAT_LANES * FLOAT_LANES;

    for (size_t k = 0; k < whole; k++)
        cubes[k] += row[k] * row[k] * row[k];
    for (size_t k = whole; k < width; k++)
        cubes[k] += row[k] * row[k] * row[k];
}

static void sum_powers(side_moments *side, const ds_unit_columns *columns)
{
    ds_unit_column_sums(columns, side->sums);

    memset(side->cubes, 0, columns->width * sizeof *side->cubes);
    for (size_t row = 0; row < columns->rows; row++)
        add_cubes(side->cubes, columns->values + row * columns->width, columns->width);
}

static double centred_squares(const side_moments *side, size_t column, double rows)
{
    return 1 - side->sums[column] * side->sums[column] / rows;
}

static double skewness(const side_moments *side, size_t column, double rows)
{
    double squares = centred_squares(side, column, rows);
    if (squares < ROUNDING)
        return 0;

    double mean = side->sums[column] / rows;
    double cubes = side->cubes[column] - 3 * mean + 2 * rows * mean * mean * mean;
    return sqrt(rows) * cubes / (squares * sqrt(squares));
}

/* A shuffled cosine's skewness is the product of its columns', over √N. Returns whether any column has
 * spikes. */
static bool mark_sparse_columns(ds_null *null, const ds_unit_columns *a, const ds_unit_columns *b)
{
    const side_moments *own = &null->sides[0];
    double rows = (double)a->rows;

    double most_of_other = 0;
    for (size_t j = 0; j < b->width; j++)
        most_of_other = fmax(most_of_other, skewness(&null->sides[1], j, rows));

    bool any = false;
    for (size_t k = 0; k < a->width; k++) {
        null->spike_from[k] = INFINITY;
        if (skewness(own, k, rows) * most_of_other / sqrt(rows) > MOST_SKEW) {
            null->spike_from[k] = own->sums[k] / rows + sqrt(centred_squares(own, k, rows) / MOST_SPIKES);
            any = true;
        }
    }
    return any;
}

/* Returns what is left of `a`, whose columns are then shorter than 1. */
static ds_unit_columns take_out_spikes(ds_null *null, const ds_unit_columns *a)
{
    double *sums = null->sides[0].sums;
    size_t room = MOST_SPIKES * a->width;

    memcpy(null->smooth, a->values, a->rows * a->width * sizeof *null->smooth);
    for (size_t row = 0; row < a->rows; row++) {
        float *values = null->smooth + row * a->width;

        for (size_t k = 0; k < a->width; k++) {
            if (values[k] <= null->spike_from[k] || null->spike_count == room)
                continue;

            float mean = (float)(sums[k] / (double)a->rows);
            null->spikes[null->spike_count++] = (spike){row, k, values[k] - mean};
            values[k] = mean;
        }
    }

    ds_unit_columns smooth = {a->rows, a->width, null->smooth};
    ds_unit_column_sums(&smooth, sums);
    return smooth;
}

/* Cholesky's factor of the centred columns' Gram matrix, over the square root of `divisor`. A column that
 * the earlier ones explain to within rounding adds no direction of its own. */
static void factor_covariance(ds_null *null, side_moments *side, ds_matcher *matcher,
                              const ds_unit_columns *columns, double divisor)
{
    size_t width = columns->width;
    double *factor = null->factor;
    double scale = 1 / sqrt(divisor);

    ds_matcher_compare(matcher, columns, columns, NULL);
    memset(side->root, 0, width * width * sizeof *side->root);

    /* The sums get no more digits than the products that they are set against. */
    for (size_t i = 0; i < width; i++)
        side->sums[i] = (float)side->sums[i];

    for (size_t i = 0; i < width; i++) {
        for (size_t j = 0; j <= i; j++) {
            double rest =
                matcher->cosines[i * width + j] - side->sums[i] * side->sums[j] / (double)columns->rows;
            for (size_t k = 0; k < j; k++)
                rest -= factor[i * width + k] * factor[j * width + k];

            double entry = 0;
            if (j == i && rest > ROUNDING)
                entry = sqrt(rest);
            else if (j < i && factor[j * width + j] > 0)
                entry = rest / factor[j * width + j];

            factor[i * width + j] = entry;
            side->root[i * width + j] = (float)(entry * scale);
        }
    }
}

/* Under a shuffle, AᵀB has mean (ΣA)ᵀ(ΣB)/N and covariance (AᵀA ⊗ BᵀB)/(N - 1) of the centred columns. */
static void take_moments(ds_null *null, ds_matcher *matcher, const ds_unit_columns *a,
                         const ds_unit_columns *b)
{
    side_moments *first = &null->sides[0], *second = &null->sides[1];
    double rows = (double)a->rows;

    sum_powers(first, a);
    sum_powers(second, b);

    ds_unit_columns smooth = *a;
    null->spike_count = 0;
    if (mark_sparse_columns(null, a, b))
        smooth = take_out_spikes(null, a);

    factor_covariance(null, first, matcher, &smooth, fmax(rows - 1, 1));
    factor_covariance(null, second, matcher, b, 1);

    matcher->width[0] = a->width;
    matcher->width[1] = b->width;
    for (size_t i = 0; i < a->width; i++) {
        for (size_t j = 0; j < b->width; j++)
            null->mean[i * b->width + j] = (float)(first->sums[i] * second->sums[j] / rows);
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

    ds_sgemm(DS_A_B, height, width, height, 1, null->sides[0].root, height, null->noise, width, 0,
             null->half_way, width);
    ds_sgemm(DS_A_BT, height, width, width, 1, null->half_way, width, null->sides[1].root, width, 0,
             null->noise, width);
}

DS_VECTORISED static void add_scaled(float *restrict sums, const float *restrict terms, float scale,
                                     size_t count)
{
    size_t whole = count / FLOAT_LANES * FLOAT_LANES;

    for (size_t i = 0; i < whole; i++)
        sums[i] += scale * terms[i];
    for (size_t i = whole; i < count; i++)
        sums[i] += scale * terms[i];
}

/* The spikes are few among the rows, so drawing with replacement is as good as shuffling. */
static void add_spikes(const ds_null *null, float *cosines, const ds_unit_columns *b, ds_random *random)
{
    const float *met = b->values;

    for (size_t i = 0; i < null->spike_count; i++) {
        const spike *each = &null->spikes[i];
        if (i == 0 || each->row != each[-1].row)
            met = b->values + ds_random_below(random, (uint32_t)b->rows) * b->width;

        add_scaled(cosines + each->column * b->width, met, each->excess, b->width);
    }
}

/* The Gaussian is symmetric, so each noise serves twice, with either sign. */
static void draw_from_moments(ds_null *null, ds_matcher *matcher, const ds_unit_columns *b, size_t draw,
                              ds_random *random)
{
    size_t count = matcher->width[0] * matcher->width[1];
    float sign = -1;

    if (draw % 2 == 0) {
        draw_noise(null, matcher->width[0], matcher->width[1], random);
        sign = 1;
    }

    memcpy(matcher->cosines, null->mean, count * sizeof *matcher->cosines);
    add_scaled(matcher->cosines, null->noise, sign, count);
    add_spikes(null, matcher->cosines, b, random);
}

static double best_cos2(const ds_matcher *matcher, size_t side, size_t column)
{
    const size_t steps[2] = {matcher->width[1], 1};
    double best = 0;

    for (size_t j = 0; j < matcher->width[1 - side]; j++)
        best = fmax(best, matcher->squares[column * steps[side] + j * steps[1 - side]]);
    return fmin(best, 1);
}

/* A column without a partner gets minus its best cos², for threshold_of. */
static void note_scores(const ds_matcher *matcher, size_t side, float *scores, size_t draws)
{
    for (size_t k = 0; k < matcher->width[side]; k++) {
        if (matcher->partner[side][k] >= 0)
            scores[k * draws] = (float)matcher->cos2[side][k];
        else
            scores[k * draws] = (float)-best_cos2(matcher, side, k);
    }
}

/* Selects rather than sorts, which would take as long as making the draws. */
static double upper_percentile(float *scores, size_t count, bool *is_of_partners)
{
    double position = PERCENTILE * (double)(count - 1);
    size_t below = (size_t)position;

    double low = gsl_stats_float_select(scores, 1, count, below);
    double high = gsl_stats_float_select(scores, 1, count, DS_MIN(below + 1, count - 1));

    *is_of_partners = low >= 0;
    return low + (position - (double)below) * (high - low);
}

/* A column that chance hardly ever gives a partner would have a threshold of 0, and look universal with any
 * that it does get. It is held to its best cos² instead. */
static double threshold_of(float *scores, size_t draws)
{
    bool is_of_partners = false;
    double threshold = upper_percentile(scores, draws, &is_of_partners);
    if (is_of_partners)
        return threshold;

    for (size_t i = 0; i < draws; i++)
        scores[i] = fabsf(scores[i]);
    return upper_percentile(scores, draws, &is_of_partners);
}

static bool should_stop(const ds_null *null, size_t draw)
{
    return draw % DRAWS_BETWEEN_ASKING == 0 && null->go_on && !null->go_on(null->context);
}

bool ds_null_thresholds(ds_null *null, ds_matcher *matcher, const ds_unit_columns *a,
                        const ds_unit_columns *b, uint64_t seed, double *const thresholds[2])
{
    size_t draws = null->options.draws;
    float *scores[2] = {null->scores, null->scores + a->width * draws};
    ds_random random = ds_random_start(seed, 0);

    if (null->options.moments) {
        take_moments(null, matcher, a, b);
    } else {
        for (uint32_t row = 0; row < a->rows; row++)
            null->order[row] = row;
    }

    for (size_t draw = 0; draw < draws; draw++) {
        if (should_stop(null, draw))
            return false;

        if (null->options.moments) {
            draw_from_moments(null, matcher, b, draw, &random);
        } else {
            ds_random_shuffle(&random, null->order, a->rows);
            ds_matcher_compare(matcher, a, b, null->order);
        }

        ds_matcher_assign(matcher, draw > 0);
        for (size_t side = 0; side < 2; side++)
            note_scores(matcher, side, scores[side] + draw, draws);
    }

    for (size_t side = 0; side < 2; side++) {
        for (size_t k = 0; k < matcher->width[side]; k++)
            thresholds[side][k] = threshold_of(scores[side] + k * draws, draws);
    }
    return true;
}

/* Here and below, the constants are counts of operations at the sgemm rate that take as long as the measured
 * step. */
static double assignment_operations(double width)
{
    return width * (4e3 + width * (250 + width));
}

double ds_pair_seconds(size_t rows, size_t width, double rate)
{
    double r = (double)width;
    double product = (double)rows * 2 * r * (r + 28);

    return (product + assignment_operations(r)) / rate;
}

double ds_null_seconds(ds_null_options options, size_t rows, size_t width, double rate)
{
    double r = (double)width, draws = (double)options.draws;
    double pair = ds_pair_seconds(rows, width, rate);

    if (options.moments) {
        double noise = 2 * r * r * (r + 100);
        return 2 * pair + draws * (noise + assignment_operations(r)) / rate;
    }

    double shuffle = (double)rows * (200 + 30 * r);
    return draws * (pair + shuffle / rate);
}

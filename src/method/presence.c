#include "method/presence.h"

#include <math.h>
#include <string.h>

#include "base/small.h"
#include "math/blas.h"
#include "math/dot.h"
#include "math/nnls.h"

/* Of a column of length 1: a squared length below this is lost in the rounding of float32 products. */
static const double ROUNDING = 1e-5;
/* A split is named by its largest pieces until they give this share of the sum's R², and by any other that
 * gives the second share alone. */
static const double NAMED_SHARE = 0.9, LARGE_PIECE = 0.05;

struct ds_presence_meter {
    ds_nnls *nnls;
    double *correlations; /* of each measured column with the holder's columns */
    double *projections;  /* and with its orthonormal basis */
    double *weights;
};

bool ds_span_start(ds_span *span, size_t most, ds_arena *arena, ds_error *err)
{
    double *squares = ds_new(arena, double, (2 * most * most), err);
    if (!squares)
        return false;

    *span = (ds_span){
        .sums = ds_few(arena, double, most),
        .inverse_spread = ds_few(arena, double, most),
        .correlations = squares,
        .whitening = squares + most * most,
    };
    return true;
}

uint64_t ds_span_bytes(size_t most)
{
    return 2 * sizeof(double) * most * (most + 1);
}

void ds_span_centre(ds_span *span, const ds_unit_columns *columns)
{
    span->rows = columns->rows;
    span->width = columns->width;
    ds_unit_column_sums(columns, span->sums);

    for (size_t k = 0; k < span->width; k++) {
        double sum = span->sums[k];
        double centred = 1 - sum * sum / (double)span->rows;
        bool varies = sum > 0 && centred > ROUNDING;

        span->inverse_spread[k] = varies ? 1 / sqrt(centred) : 0;
    }
}

static double correlation(const ds_span *a, size_t i, const ds_span *b, size_t j, double cosine)
{
    double centred = cosine - a->sums[i] * b->sums[j] / (double)a->rows;
    return centred * a->inverse_spread[i] * b->inverse_spread[j];
}

/* One step of Gram and Schmidt, on the columns' weights. The row stays 0 if the column adds no direction. */
static void add_direction(ds_span *span, size_t column)
{
    size_t width = span->width;
    const double *with_column = span->correlations + column * width;
    double *direction = span->whitening + column * width;
    double rest = with_column[column];

    direction[column] = 1;
    for (size_t earlier = 0; earlier < column; earlier++) {
        const double *basis = span->whitening + earlier * width;
        double along = ds_dot(basis, with_column, earlier + 1);

        for (size_t j = 0; j <= earlier; j++)
            direction[j] -= along * basis[j];
        rest -= along * along;
    }

    double inflation = span->inverse_spread[column] * span->inverse_spread[column];
    double scale = 0;
    if (rest > ROUNDING * inflation) {
        scale = 1 / sqrt(rest);
        span->rank++;
    }

    for (size_t j = 0; j <= column; j++)
        direction[j] *= scale;
}

void ds_span_whiten(ds_span *span)
{
    span->rank = 0;
    memset(span->whitening, 0, span->width * span->width * sizeof *span->whitening);

    for (size_t column = 0; column < span->width; column++)
        add_direction(span, column);
}

void ds_span_factor(ds_span *span, const ds_unit_columns *columns, ds_matcher *matcher)
{
    size_t width = span->width;

    ds_matcher_compare(matcher, columns, columns, NULL);
    for (size_t i = 0; i < width; i++) {
        for (size_t j = 0; j < width; j++)
            span->correlations[i * width + j] =
                correlation(span, i, span, j, matcher->cosines[i * width + j]);
    }

    ds_span_whiten(span);
}

double ds_centred_r2(const ds_span *a, size_t i, const ds_span *b, size_t j, double cos2)
{
    if (a->inverse_spread[i] == 0)
        return NAN;

    double r = fmax(correlation(a, i, b, j, sqrt(cos2)), 0);
    return fmin(r * r, 1);
}

ds_presence_meter *ds_presence_meter_new(size_t most, ds_arena *arena, ds_error *err)
{
    double *squares = ds_new(arena, double, (2 * most * most), err);
    ds_nnls *nnls = ds_nnls_new(most, arena, err);
    if (!squares || !nnls)
        return NULL;

    ds_presence_meter *meter = ds_one(arena, ds_presence_meter);
    meter->nnls = nnls;
    meter->correlations = squares;
    meter->projections = squares + most * most;
    meter->weights = ds_few(arena, double, most);
    return meter;
}

uint64_t ds_presence_meter_bytes(size_t most)
{
    return 3 * sizeof(double) * most * most;
}

/* With barely more rows than columns the adjustment is boundless, so it stops at -1. */
static double adjusted_r2(double r2, const ds_span *holder)
{
    if (holder->rows <= holder->rank + 1)
        return NAN;

    double freedom = (double)(holder->rows - holder->rank - 1);
    double adjusted = 1 - (1 - fmin(r2, 1)) * (double)(holder->rows - 1) / freedom;
    return fmax(adjusted, -1);
}

void ds_span_presence(const ds_span *holder, const double *correlations, size_t count, double *projections,
                      float *presence)
{
    size_t width = holder->width;
    ds_dgemm(DS_A_BT, count, width, width, 1, correlations, width, holder->whitening, width, 0, projections,
             width);

    for (size_t k = 0; k < count; k++) {
        const double *projection = projections + k * width;
        presence[k] = (float)adjusted_r2(ds_dot(projection, projection, width), holder);
    }
}

static size_t largest_of(const double *values, size_t count)
{
    size_t largest = 0;
    for (size_t i = 1; i < count; i++) {
        if (values[i] > values[largest])
            largest = i;
    }
    return largest;
}

/* Returns how many pieces there are, or 0 if no non-negative sum holds the column. */
static uint16_t find_pieces(ds_presence_meter *meter, const ds_span *holder, const double *correlations,
                            uint16_t *pieces)
{
    double r2 = ds_nnls_solve(meter->nnls, holder->width, holder->correlations, correlations, meter->weights);
    if (r2 < DS_HELD_FROM)
        return 0;

    /* Weight times correlation sums to the R² over the columns. */
    double *shares = meter->weights;
    for (size_t j = 0; j < holder->width; j++)
        shares[j] *= fabs(correlations[j]) / r2;

    uint16_t count = 0;
    for (double named = 0;;) {
        size_t piece = largest_of(shares, holder->width);
        bool is_needed = count < 2 || named < NAMED_SHARE || shares[piece] >= LARGE_PIECE;
        if (!is_needed || shares[piece] <= 0)
            return count;

        pieces[count++] = (uint16_t)piece;
        named += shares[piece];
        shares[piece] = 0;
    }
}

static ds_relation_kind relate(ds_presence_meter *meter, const ds_span *holder, size_t column,
                               ds_holdings *holdings)
{
    const double *correlations = meter->correlations + column * holder->width;
    uint16_t *pieces = holdings->pieces + holdings->piece_total;

    size_t best = largest_of(correlations, holder->width);
    if (correlations[best] >= sqrt(DS_HELD_FROM)) {
        pieces[0] = (uint16_t)best;
        holdings->piece_count[column] = 1;
        return DS_SAME;
    }

    if (isnan(holdings->presence[column]))
        return DS_RELATION_UNKNOWN;
    if (holdings->presence[column] < DS_HELD_FROM)
        return DS_ABSENT;

    holdings->piece_count[column] = find_pieces(meter, holder, correlations, pieces);
    return holdings->piece_count[column] ? DS_SPLIT : DS_MIXED;
}

void ds_measure_presence(ds_presence_meter *meter, const ds_matcher *matcher, const ds_span *const spans[2],
                         size_t side, ds_holdings *holdings)
{
    const ds_span *own = spans[side], *holder = spans[1 - side];
    size_t width = holder->width;
    const size_t steps[2] = {spans[1]->width, 1};

    for (size_t k = 0; k < own->width; k++) {
        for (size_t j = 0; j < width; j++) {
            double cosine = matcher->cosines[k * steps[side] + j * steps[1 - side]];
            meter->correlations[k * width + j] = correlation(own, k, holder, j, cosine);
        }
    }

    ds_span_presence(holder, meter->correlations, own->width, meter->projections, holdings->presence);

    holdings->piece_total = 0;
    for (size_t k = 0; k < own->width; k++) {
        if (own->inverse_spread[k] == 0)
            holdings->presence[k] = NAN;

        holdings->piece_count[k] = 0;
        holdings->relation[k] = (uint8_t)relate(meter, holder, k, holdings);
        holdings->piece_total += holdings->piece_count[k];
    }
}

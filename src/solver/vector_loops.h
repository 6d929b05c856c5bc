/* The functions of ds_vectors, for a file that first defines:
 *   WIDTH, vector   the floats in a register, and their type
 *   ACROSS          a block of sums is DOWN×ACROSS registers, which must leave a few free
 *   TARGET          the attribute that enables the instruction set
 *   fused(a, b, c)  a·b + c
 *   larger(a, b) */
#include <math.h>
#include <stdint.h>
#include <string.h>

#include "solver/vectors.h"

#define INLINE static inline __attribute__((always_inline)) TARGET
/* Unrolled and sanitized, these loops take minutes to compile. */
#ifdef DS_SANITIZED
#define UNROLL
#else
#define UNROLL _Pragma("GCC unroll 16")
#endif

enum { FRACTION_BITS = 23, DOWN = 5, PER_LINE = DS_LANES / WIDTH };

typedef int32_t mask __attribute__((vector_size(sizeof(vector))));
typedef uint32_t bits __attribute__((vector_size(sizeof(vector))));
typedef float quad __attribute__((vector_size(16)));

INLINE vector load(const float *from)
{
    vector value;
    memcpy(&value, from, sizeof value);
    return value;
}

INLINE void store(float *to, vector value)
{
    memcpy(to, &value, sizeof value);
}

INLINE vector splat(float value)
{
    return value - (vector){0};
}

INLINE vector where(mask condition, vector value)
{
    return (vector)(condition & (mask)value);
}

INLINE float total(vector value)
{
    union {
        vector whole;
        quad parts[WIDTH / 4];
    } split = {value};

    quad sum = split.parts[0];
    UNROLL
    for (size_t i = 1; i < WIDTH / 4; i++)
        sum += split.parts[i];

    sum += __builtin_shufflevector(sum, sum, 2, 3, 0, 1);
    return sum[0] + sum[1];
}

/* Part of `down` output lines, whose sums stay in registers. */
INLINE void combine_block(size_t down, float *out, const float *in, size_t inputs, ds_weights weights,
                          bool add)
{
    vector sums[DOWN][ACROSS];
    UNROLL
    for (size_t j = 0; j < down; j++) {
        UNROLL
        for (size_t v = 0; v < ACROSS; v++)
            sums[j][v] = splat(0);
    }

    for (size_t k = 0; k < inputs; k++) {
        vector line[ACROSS];
        UNROLL
        for (size_t v = 0; v < ACROSS; v++)
            line[v] = load(in + k * DS_LANES + v * WIDTH);

        UNROLL
        for (size_t j = 0; j < down; j++) {
            vector weight = splat(weights.values[j * weights.per_output + k * weights.per_input]);
            UNROLL
            for (size_t v = 0; v < ACROSS; v++)
                sums[j][v] = fused(weight, line[v], sums[j][v]);
        }
    }

    UNROLL
    for (size_t j = 0; j < down; j++) {
        UNROLL
        for (size_t v = 0; v < ACROSS; v++) {
            float *to = out + j * DS_LANES + v * WIDTH;
            store(to, add ? sums[j][v] + load(to) : sums[j][v]);
        }
    }
}

TARGET static void combine(float *out, size_t outputs, const float *in, size_t inputs, ds_weights weights,
                           bool add)
{
    for (size_t j = 0; j < outputs;) {
        size_t down = outputs - j >= DOWN ? DOWN : 1;
        for (size_t lane = 0; lane < DS_LANES; lane += (size_t)ACROSS * WIDTH) {
            if (down == DOWN)
                combine_block(DOWN, out + j * DS_LANES + lane, in + lane, inputs, weights, add);
            else
                combine_block(1, out + j * DS_LANES + lane, in + lane, inputs, weights, add);
        }

        j += down;
        weights.values += down * weights.per_output;
    }
}

/* The products of the first `across` columns of a with the first `down` of b. */
INLINE void cross_block(size_t across, size_t down, float *out, ds_panels a, ds_panels b)
{
    vector sums[ACROSS][DOWN];
    UNROLL
    for (size_t k = 0; k < across; k++) {
        UNROLL
        for (size_t j = 0; j < down; j++)
            sums[k][j] = splat(0);
    }

    for (size_t panel = 0; panel < a.count; panel++) {
        const float *left = a.values + panel * a.stride;
        const float *right = b.values + panel * b.stride;

        for (size_t lane = 0; lane < DS_LANES; lane += WIDTH) {
            vector lines[ACROSS];
            UNROLL
            for (size_t k = 0; k < across; k++)
                lines[k] = load(left + k * DS_LANES + lane);

            UNROLL
            for (size_t j = 0; j < down; j++) {
                vector line = load(right + j * DS_LANES + lane);
                UNROLL
                for (size_t k = 0; k < across; k++)
                    sums[k][j] = fused(lines[k], line, sums[k][j]);
            }
        }
    }

    UNROLL
    for (size_t k = 0; k < across; k++) {
        UNROLL
        for (size_t j = 0; j < down; j++)
            out[k * b.width + j] = total(sums[k][j]);
    }
}

INLINE void cross_rows(size_t across, float *out, ds_panels a, ds_panels b, size_t wanted)
{
    for (size_t j = 0; j < wanted;) {
        size_t down = b.width - j >= DOWN ? DOWN : 1;
        if (down == DOWN)
            cross_block(across, DOWN, out + j, a, b);
        else
            cross_block(across, 1, out + j, a, b);

        j += down;
        b.values += down * DS_LANES;
    }
}

TARGET static void cross(float *out, ds_panels a, ds_panels b, bool symmetric)
{
    for (size_t k = 0; k < a.width;) {
        size_t across = a.width - k >= ACROSS ? ACROSS : 1;
        size_t wanted = symmetric ? k + across : b.width;
        if (across == ACROSS)
            cross_rows(ACROSS, out + k * b.width, a, b, wanted);
        else
            cross_rows(1, out + k * b.width, a, b, wanted);

        k += across;
        a.values += across * DS_LANES;
    }
}

TARGET static void pair(double *out, const float *a, const float *b, size_t lines)
{
    for (size_t j = 0; j < lines; j++) {
        vector sum = splat(0);
        UNROLL
        for (size_t v = 0; v < PER_LINE; v++)
            sum = fused(load(a + j * DS_LANES + v * WIDTH), load(b + j * DS_LANES + v * WIDTH), sum);
        out[j] += total(sum);
    }
}

TARGET static void extrapolate(float *change, const float *w, size_t lines, float momentum, float least)
{
    for (size_t i = 0; i < lines * DS_LANES; i += WIDTH)
        store(change + i, larger(fused(splat(momentum), load(change + i), load(w + i)), splat(least)));
}

INLINE void add_scaled(vector sums[ACROSS], float weight, const vector line[ACROSS])
{
    UNROLL
    for (size_t v = 0; v < ACROSS; v++)
        sums[v] = fused(splat(weight), line[v], sums[v]);
}

/* The line that a pass visits after `count` others. */
INLINE size_t in_turn(bool backward, size_t count, size_t rank)
{
    return backward ? rank - 1 - count : count;
}

/* Part of `down` lines of a pass, from its `first` on. The lines before them are summed for all at once. */
INLINE void relax_block(bool backward, size_t down, size_t first, size_t lane, ds_descent_panel panel,
                        const float *hessian, size_t rank)
{
    float *steps = panel.scratch + lane;
    float *slopes = steps + rank * DS_LANES;
    const float *rows[DOWN];
    vector visited[DOWN][ACROSS];

    UNROLL
    for (size_t i = 0; i < down; i++) {
        rows[i] = hessian + in_turn(backward, first + i, rank) * rank;
        UNROLL
        for (size_t v = 0; v < ACROSS; v++)
            visited[i][v] = splat(0);
    }

    for (size_t n = 0; n < first; n++) {
        size_t k = in_turn(backward, n, rank);
        vector line[ACROSS];
        UNROLL
        for (size_t v = 0; v < ACROSS; v++)
            line[v] = load(steps + k * DS_LANES + v * WIDTH);

        UNROLL
        for (size_t i = 0; i < down; i++)
            add_scaled(visited[i], rows[i][k], line);
    }

    UNROLL
    for (size_t i = 0; i < down; i++) {
        size_t j = in_turn(backward, first + i, rank);
        vector reach = splat(-1 / rows[i][j]);

        vector line[ACROSS];
        UNROLL
        for (size_t v = 0; v < ACROSS; v++) {
            size_t at = j * DS_LANES + v * WIDTH;
            vector free_step = (visited[i][v] + load(slopes + at)) * reach;
            line[v] = larger(free_step, -load(panel.ahead + lane + at));
            store(steps + at, line[v]);
            store(slopes + at, visited[i][v] + load(panel.gradient + lane + at));
        }

        UNROLL
        for (size_t later = i + 1; later < down; later++)
            add_scaled(visited[later], rows[later][j], line);
    }
}

/* A line's slope is the gradient plus a sum over the lines on either side. The sum on the side not yet
 * visited is left from the pass before, so a pass costs half a product with the Hessian. */
INLINE void relax_pass(bool backward, ds_descent_panel panel, const float *hessian, size_t rank)
{
    for (size_t lane = 0; lane < DS_LANES; lane += (size_t)ACROSS * WIDTH) {
        size_t first = 0;
        for (; first < rank % DOWN; first++)
            relax_block(backward, 1, first, lane, panel, hessian, rank);
        for (; first < rank; first += DOWN)
            relax_block(backward, DOWN, first, lane, panel, hessian, rank);
    }
}

TARGET static double relax(ds_descent_panel panel, const float *hessian, size_t rank)
{
    enum { ROUND_TRIPS = 2 };

    memcpy(panel.scratch + rank * DS_LANES, panel.gradient, rank * DS_LANES * sizeof(float));
    for (size_t trip = 0; trip < ROUND_TRIPS; trip++) {
        relax_pass(false, panel, hessian, rank);
        relax_pass(true, panel, hessian, rank);
    }

    vector uphill = splat(0);
    for (size_t at = 0; at < rank * DS_LANES; at += WIDTH) {
        vector next = load(panel.ahead + at) + load(panel.scratch + at);
        vector change = next - load(panel.w + at);

        store(panel.w + at, next);
        store(panel.ahead + at, change);
        uphill += where(next > splat(0), change) * load(panel.gradient + at);
    }
    return total(uphill);
}

/* For x ≤ 0. The fraction's power is the Taylor series of exp(f·ln 2), whose next term is below 6e-9. */
INLINE vector power_of_two(vector x)
{
    static const float series[] = {1.52527338e-5F, 1.54035304e-4F, 1.33335581e-3F, 9.61812911e-3F,
                                   5.55041087e-2F, 2.40226507e-1F, 6.93147181e-1F, 1};
    const vector negligible = splat(-60), rounder = splat(0x1.8p23F);

    x = larger(x, negligible);
    vector rounded = x + rounder; /* its low bits are now the nearest integer */
    vector fraction = x - (rounded - rounder);

    vector power = splat(series[0]);
    UNROLL
    for (size_t i = 1; i < sizeof series / sizeof *series; i++)
        power = fused(power, fraction, splat(series[i]));

    /* Adding that integer to the exponent's bits multiplies by its power of two. */
    vector whole = (vector)((bits)power + ((bits)rounded << FRACTION_BITS));
    return where(x > negligible, whole);
}

INLINE void convert(bool decaying, float *out, const float *in, size_t lines, size_t stride, float scale,
                    float shift, ds_sums *sums)
{
    enum { LINES_AHEAD = 8, CACHE_LINE = 16 };

    for (size_t j = 0; j < lines; j++) {
        if (j + LINES_AHEAD < lines) {
            UNROLL
            for (size_t lane = 0; lane < DS_LANES; lane += CACHE_LINE)
                __builtin_prefetch(in + (j + LINES_AHEAD) * stride + lane);
        }

        vector sum = splat(0), squares = splat(0);
        UNROLL
        for (size_t v = 0; v < PER_LINE; v++) {
            vector x = load(in + j * stride + v * WIDTH);
            vector entry = decaying ? power_of_two(x * scale) : x;
            vector value = where(x < splat(INFINITY), entry - shift);
            store(out + j * DS_LANES + v * WIDTH, value);
            sum += value;
            squares = fused(value, value, squares);
        }

        if (sums) {
            sums->sum += total(sum);
            sums->squares += total(squares);
        }
    }
}

TARGET static void decay(float *out, const float *in, size_t lines, size_t stride, float scale, float shift,
                         ds_sums *sums)
{
    convert(true, out, in, lines, stride, scale, shift, sums);
}

TARGET static void copy(float *out, const float *in, size_t lines, size_t stride, float shift, ds_sums *sums)
{
    convert(false, out, in, lines, stride, 0, shift, sums);
}

INLINE float row_product(const float *a, const float *b, size_t length)
{
    vector sum = splat(0);
    for (size_t k = 0; k < length; k += WIDTH)
        sum = fused(load(a + k), load(b + k), sum);
    return total(sum);
}

INLINE void add_row(float *out, float weight, const float *row, size_t length)
{
    for (size_t k = 0; k < length; k += WIDTH)
        store(out + k, fused(splat(weight), load(row + k), load(out + k)));
}

/* The errors of a batch come first, so that no addition waits for its product. */
TARGET static double pull(ds_pair_run run, ds_pair_rows rows)
{
    enum { BATCH = 16 };
    size_t stride = rows.stride;
    double squares = 0;

    for (size_t first = 0; first < run.count; first += BATCH) {
        const ds_pair *pairs = run.pairs + first;
        size_t count = run.count - first < BATCH ? run.count - first : BATCH;

        float errors[BATCH];
        for (size_t i = 0; i < count; i++) {
            const float *a = rows.w_down + pairs[i].down * stride;
            const float *b = rows.w_across + pairs[i].across * stride;
            errors[i] = row_product(a, b, stride) - pairs[i].value;
        }

        for (size_t i = 0; i < count; i++) {
            size_t down = pairs[i].down * stride;
            size_t across = pairs[i].across * stride;
            add_row(rows.gradient_down + down, errors[i], rows.w_across + across, stride);
            add_row(rows.gradient_across + across, errors[i], rows.w_down + down, stride);
            squares += errors[i] * errors[i];
        }
    }
    return squares;
}

/* In squares of four by four, each of which two rounds of interleaving transpose. */
TARGET static void transpose(float *out, const float *in, size_t stride)
{
    for (size_t i = 0; i < DS_LANES; i += 4) {
        for (size_t j = 0; j < DS_LANES; j += 4) {
            quad rows[4];
            UNROLL
            for (size_t k = 0; k < 4; k++)
                memcpy(&rows[k], in + (i + k) * stride + j, sizeof(quad));

            UNROLL
            for (size_t round = 0; round < 2; round++) {
                quad a = rows[0], b = rows[1], c = rows[2], d = rows[3];
                rows[0] = __builtin_shufflevector(a, c, 0, 4, 1, 5);
                rows[1] = __builtin_shufflevector(a, c, 2, 6, 3, 7);
                rows[2] = __builtin_shufflevector(b, d, 0, 4, 1, 5);
                rows[3] = __builtin_shufflevector(b, d, 2, 6, 3, 7);
            }

            UNROLL
            for (size_t k = 0; k < 4; k++)
                memcpy(out + (j + k) * DS_LANES + i, &rows[k], sizeof(quad));
        }
    }
}

TARGET static bool add_norms(float *out, const float *products, const float *norms, float norm, float share)
{
    vector close = splat(0);

    UNROLL
    for (size_t at = 0; at < DS_LANES; at += WIDTH) {
        vector both = load(norms + at) + norm;
        vector squared = fused(splat(-2), load(products + at), both);
        store(out + at, squared);
        close += where(squared <= both * share, splat(1));
    }
    return total(close) > 0;
}

TARGET static float squared_distance(const float *a, const float *b, size_t count)
{
    vector sums = splat(0);
    size_t i = 0;
    for (; i + WIDTH <= count; i += WIDTH) {
        vector difference = load(a + i) - load(b + i);
        sums = fused(difference, difference, sums);
    }

    float sum = total(sums);
    for (; i < count; i++)
        sum += (a[i] - b[i]) * (a[i] - b[i]);
    return sum;
}

#define VECTOR_LOOPS(name)                                                                                   \
    {                                                                                                        \
        name, combine, cross, pair, extrapolate, relax, decay, copy, pull, transpose, add_norms,             \
            squared_distance                                                                                 \
    }

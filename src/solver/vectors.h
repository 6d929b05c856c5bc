/* The solver's inner loops, compiled once for each instruction set and chosen at run time.
 *
 * They work on lines: DS_LANES consecutive floats that hold one quantity for as many images. A panel is a run
 * of lines for the same images. */
#ifndef DIMSCOPE_SOLVER_VECTORS_H
#define DIMSCOPE_SOLVER_VECTORS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { DS_LANES = 64, DS_WIDEST_REGISTER = 16 };

/* `count` panels of `width` lines, `stride` floats apart: a tall matrix with a column for each line. */
typedef struct {
    float *values;
    size_t count, width, stride;
} ds_panels;

/* The weight of input line k in output line j is values[j·per_output + k·per_input]. */
typedef struct {
    const float *values;
    size_t per_output, per_input;
} ds_weights;

/* One panel of a seed's descent; each array has `rank` lines. */
typedef struct {
    float *w;        /* the last iterate; gets the next */
    float *ahead;    /* the extrapolated point; gets the change in w */
    float *gradient; /* at `ahead` */
    float *scratch;  /* twice as long as the others */
} ds_descent_panel;

typedef struct {
    double sum, squares;
} ds_sums;

/* An observed entry of a tile, by its places within the two blocks. */
typedef struct {
    uint16_t down, across;
    float value;
} ds_pair;

typedef struct {
    const ds_pair *pairs;
    size_t count;
} ds_pair_run;

/* The two blocks of W and of its gradient, row by row. The stride is a multiple of DS_WIDEST_REGISTER. */
typedef struct {
    size_t stride;
    const float *w_down, *w_across;
    float *gradient_down, *gradient_across;
} ds_pair_rows;

typedef struct {
    const char *name;
    /* Adds weighted sums of the `inputs` lines to each of the `outputs` lines, or without `add` replaces
     * them. */
    void (*combine)(float *out, size_t outputs, const float *in, size_t inputs, ds_weights weights, bool add);
    /* out[k·b.width + j] = column k of a times column j of b. With `symmetric`, only j ≤ k is certain. */
    void (*cross)(float *out, ds_panels a, ds_panels b, bool symmetric);
    /* Adds to out[j] the product of line j of a with line j of b. */
    void (*pair)(double *out, const float *a, const float *b, size_t lines);
    /* Turns `change` into max(w + momentum·change, least). */
    void (*extrapolate)(float *change, const float *w, size_t lines, float momentum, float least);
    /* Gauss–Seidel passes, forward and backward, on gradient·d + ½dᵀ·hessian·d, over ahead + d ≥ 0.
     * Returns the gradient times the change in w, over the entries that end positive. */
    double (*relax)(ds_descent_panel panel, const float *hessian, size_t rank);
    /* out = 2^(scale·in) − shift, with scale < 0, and 0 where `in` is infinite. The lines of `in` are
     * `stride` floats apart. Adds what it wrote to `sums`. */
    void (*decay)(float *out, const float *in, size_t lines, size_t stride, float scale, float shift,
                  ds_sums *sums);
    /* Like `decay`, but out = in − shift. */
    void (*copy)(float *out, const float *in, size_t lines, size_t stride, float shift, ds_sums *sums);
    /* For each pair, with e the product of its two rows less its value, adds e times either row to the
     * gradient of the other. Returns the sum of e². */
    double (*pull)(ds_pair_run run, ds_pair_rows rows);
    /* Of a square of DS_LANES lines, which in `in` are `stride` floats apart. */
    void (*transpose)(float *out, const float *in, size_t stride);
    /* Of one line: out = norms + norm − 2·products. Tells whether any is at most `share` of norms + norm. */
    bool (*add_norms)(float *out, const float *products, const float *norms, float norm, float share);
    float (*squared_distance)(const float *a, const float *b, size_t count);
} ds_vectors;

extern const ds_vectors ds_vectors_avx512, ds_vectors_avx2, ds_vectors_portable;

/* The widest set that this CPU runs, or a narrower one that $DIMSCOPE_VECTORS names. */
const ds_vectors *ds_vectors_choose(void);

#endif

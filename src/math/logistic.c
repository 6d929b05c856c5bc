/* Newton's method, with each step from preconditioned conjugate gradients (Nocedal and Wright,
 * algorithm 7.1). */
#include "math/logistic.h"

#include <math.h>
#include <string.h>

#include "math/blas.h"

enum { MOST_STEPS = 100, MOST_INNER_STEPS = 200, MOST_HALVINGS = 40 };
#define TOLERANCE 1e-10 /* on what a step is expected to gain, as a share of the loss */

typedef struct {
    const ds_logistic *p;
    size_t size, penalised;
    double *shares, *per_row; /* rows × classes */
    double *weights, *gradient, *step, *direction, *product, *scales;
} solver;

static double dot(const double *a, const double *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static void forward(const ds_logistic *p, const double *weights, double *out)
{
    ds_dgemm(DS_A_B, p->rows, p->classes, p->columns, 1, p->x, p->columns, weights, p->classes, 0, out,
             p->classes);
}

/* Xᵀ·per_row, plus the penalty's part for `weights`. */
static void backward(const solver *s, const double *weights, double *out)
{
    const ds_logistic *p = s->p;
    ds_dgemm(DS_AT_B, p->columns, p->classes, p->rows, 1, p->x, p->columns, s->per_row, p->classes, 0, out,
             p->classes);
    for (size_t i = 0; i < s->penalised; i++)
        out[i] += weights[i];
}

/* Leaves the probabilities in s->shares. */
static double loss_at(const solver *s, const double *weights)
{
    size_t classes = s->p->classes;
    double loss = dot(weights, weights, s->penalised) / 2;
    forward(s->p, weights, s->shares);
    for (size_t i = 0; i < s->p->rows; i++) {
        double *row = s->shares + i * classes, most = row[0], sum = 0;
        for (size_t c = 1; c < classes; c++)
            most = fmax(most, row[c]);
        loss += most - row[s->p->class_of[i]];
        for (size_t c = 0; c < classes; c++)
            sum += row[c] = exp(row[c] - most);
        for (size_t c = 0; c < classes; c++)
            row[c] /= sum;
        loss += log(sum);
    }
    return loss;
}

static void find_gradient(const solver *s)
{
    const ds_logistic *p = s->p;
    memcpy(s->per_row, s->shares, p->rows * p->classes * sizeof *s->shares);
    for (size_t k = 0; k < p->columns; k++)
        s->scales[k] = 1;
    for (size_t i = 0; i < p->rows; i++) {
        const double *row = s->shares + i * p->classes, *x = p->x + i * p->columns;
        double curvature = (1 - dot(row, row, p->classes)) / (double)p->classes;
        s->per_row[i * p->classes + p->class_of[i]]--;
        for (size_t k = 0; k < p->columns; k++)
            s->scales[k] += curvature * x[k] * x[k];
    }
    backward(s, s->weights, s->gradient);
}

static void times_hessian(const solver *s)
{
    size_t classes = s->p->classes;
    forward(s->p, s->direction, s->per_row);
    for (size_t at = 0; at < s->p->rows * classes; at += classes) {
        double mean = dot(s->shares + at, s->per_row + at, classes);
        for (size_t c = at; c < at + classes; c++)
            s->per_row[c] = s->shares[c] * (s->per_row[c] - mean);
    }
    backward(s, s->direction, s->product);
}

/* Uses up the gradient, and returns the fall in loss along the step at its first slope. */
static double find_step(const solver *s)
{
    double *residual = s->gradient, first = 0, last = 0, gain = 0;
    memset(s->step, 0, s->size * sizeof *s->step);
    for (size_t n = 0; n < MOST_INNER_STEPS; n++) {
        double now = 0;
        for (size_t i = 0; i < s->size; i++)
            now += residual[i] * residual[i] / s->scales[i / s->p->classes];
        first = n ? first : now;
        if (now <= first / 100)
            break;
        for (size_t i = 0; i < s->size; i++)
            s->direction[i] =
                (n ? now / last * s->direction[i] : 0) - residual[i] / s->scales[i / s->p->classes];
        times_hessian(s);
        double curvature = dot(s->direction, s->product, s->size);
        if (!(curvature > 0))
            break;
        for (size_t i = 0; i < s->size; i++) {
            s->step[i] += now / curvature * s->direction[i];
            residual[i] += now / curvature * s->product[i];
        }
        gain += now * now / curvature;
        last = now;
    }
    return gain;
}

static double take_step(const solver *s, double loss, double gain)
{
    double *trial = s->product, reached = loss;
    for (int n = 0; n < MOST_HALVINGS; n++) {
        for (size_t i = 0; i < s->size; i++)
            trial[i] = s->weights[i] + ldexp(s->step[i], -n);
        reached = loss_at(s, trial);
        if (reached <= loss - ldexp(1e-4 * gain, -n))
            break;
    }
    memcpy(s->weights, trial, s->size * sizeof *trial);
    return reached;
}

double *ds_logistic_fit(const ds_logistic *problem, ds_arena *arena, ds_error *err)
{
    solver s = {.p = problem, .size = problem->columns * problem->classes};
    s.penalised = s.size - problem->classes;
    double **vectors[] = {&s.weights, &s.gradient, &s.step, &s.direction, &s.product, &s.scales};
    for (size_t i = 0; i < DS_COUNT(vectors); i++)
        if (!(*vectors[i] = ds_new(arena, double, s.size, err)))
            return NULL;
    if (!(s.shares = ds_new(arena, double, (problem->rows * problem->classes), err)) ||
        !(s.per_row = ds_new(arena, double, (problem->rows * problem->classes), err)))
        return NULL;
    double loss = loss_at(&s, s.weights);
    for (size_t n = 0; n < MOST_STEPS; n++) {
        find_gradient(&s);
        double gain = find_step(&s);
        if (gain <= TOLERANCE * loss)
            return s.weights;
        loss = take_step(&s, loss, gain);
    }
    ds_error_set(err, DS_FAILURE, "logistic regression did not converge in %d steps", MOST_STEPS);
    return NULL;
}

/* Newton's method, with each step from preconditioned conjugate gradients (Nocedal and Wright,
 * algorithm 7.1). */
#include "math/logistic.h"

#include <math.h>
#include <string.h>

#include "math/blas.h"
#include "math/dot.h"

enum { MOST_STEPS = 100, MOST_INNER_STEPS = 200, MOST_HALVINGS = 40 };
/* The fit ends when a step is expected to gain less than this share of the loss. */
static const double TOLERANCE = 1e-10;
/* A step must achieve this share of what it is expected to gain (Armijo's rule). */
static const double SUFFICIENT_GAIN = 1e-4;
/* A step is exact enough when its squared residual has fallen by this factor. */
static const double INNER_REDUCTION = 100;

typedef struct {
    const ds_logistic *p;
    size_t size, penalised;
    double *shares, *per_row; /* rows × classes */
    double *weights, *gradient, *step, *direction, *product;
    double *scales; /* per column, about the Hessian's diagonal: the preconditioner */
} solver;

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

/* Turns a row's scores into probabilities, and adds the log loss of its class. */
static void softmax(double *row, size_t classes, size_t own, double *loss)
{
    /* From the largest, so that exp cannot overflow. */
    double most = row[0];
    for (size_t c = 1; c < classes; c++)
        most = fmax(most, row[c]);
    *loss += most - row[own];

    double sum = 0;
    for (size_t c = 0; c < classes; c++) {
        row[c] = exp(row[c] - most);
        sum += row[c];
    }
    *loss += log(sum);

    for (size_t c = 0; c < classes; c++)
        row[c] /= sum;
}

/* Leaves the probabilities in s->shares. */
static double loss_at(const solver *s, const double *weights)
{
    const ds_logistic *p = s->p;
    forward(p, weights, s->shares);

    double loss = ds_dot(weights, weights, s->penalised) / 2;
    for (size_t i = 0; i < p->rows; i++)
        softmax(s->shares + i * p->classes, p->classes, p->class_of[i], &loss);
    return loss;
}

static void find_scales(const solver *s)
{
    const ds_logistic *p = s->p;
    for (size_t k = 0; k < p->columns; k++)
        s->scales[k] = 1;

    for (size_t i = 0; i < p->rows; i++) {
        const double *shares = s->shares + i * p->classes;
        const double *x = p->x + i * p->columns;
        double curvature = (1 - ds_dot(shares, shares, p->classes)) / (double)p->classes;
        for (size_t k = 0; k < p->columns; k++)
            s->scales[k] += curvature * x[k] * x[k];
    }
}

static void find_gradient(const solver *s)
{
    const ds_logistic *p = s->p;
    memcpy(s->per_row, s->shares, p->rows * p->classes * sizeof *s->shares);
    for (size_t i = 0; i < p->rows; i++)
        s->per_row[i * p->classes + p->class_of[i]] -= 1;
    backward(s, s->weights, s->gradient);
}

static void times_hessian(const solver *s)
{
    size_t classes = s->p->classes;
    forward(s->p, s->direction, s->per_row);

    for (size_t at = 0; at < s->p->rows * classes; at += classes) {
        double mean = ds_dot(s->shares + at, s->per_row + at, classes);
        for (size_t c = at; c < at + classes; c++)
            s->per_row[c] = s->shares[c] * (s->per_row[c] - mean);
    }

    backward(s, s->direction, s->product);
}

static double scale_of(const solver *s, size_t weight)
{
    return s->scales[weight / s->p->classes];
}

static double scaled_squares(const solver *s, const double *residual)
{
    double sum = 0;
    for (size_t i = 0; i < s->size; i++)
        sum += residual[i] * residual[i] / scale_of(s, i);
    return sum;
}

/* Uses up the gradient, and returns the fall in loss along the step at its first slope. */
static double find_step(const solver *s)
{
    double *residual = s->gradient;
    memset(s->step, 0, s->size * sizeof *s->step);
    memset(s->direction, 0, s->size * sizeof *s->direction);

    double squares = scaled_squares(s, residual);
    double enough = squares / INNER_REDUCTION;
    double carried = 0; /* how much of the last direction stays in the next */
    double gain = 0;
    for (size_t n = 0; n < MOST_INNER_STEPS; n++) {
        if (squares <= enough)
            break;

        for (size_t i = 0; i < s->size; i++)
            s->direction[i] = carried * s->direction[i] - residual[i] / scale_of(s, i);
        times_hessian(s);
        double curvature = ds_dot(s->direction, s->product, s->size);
        if (!(curvature > 0))
            break;

        double length = squares / curvature;
        for (size_t i = 0; i < s->size; i++) {
            s->step[i] += length * s->direction[i];
            residual[i] += length * s->product[i];
        }
        gain += squares * squares / curvature;

        double next = scaled_squares(s, residual);
        carried = next / squares;
        squares = next;
    }
    return gain;
}

/* Halves the step until it gains enough, and returns the loss there. */
static double take_step(const solver *s, double loss, double gain)
{
    double *trial = s->product;
    double reached = loss;
    for (int halvings = 0; halvings < MOST_HALVINGS; halvings++) {
        for (size_t i = 0; i < s->size; i++)
            trial[i] = s->weights[i] + ldexp(s->step[i], -halvings);

        reached = loss_at(s, trial);
        if (reached <= loss - ldexp(SUFFICIENT_GAIN * gain, -halvings))
            break;
    }

    memcpy(s->weights, trial, s->size * sizeof *trial);
    return reached;
}

static bool allocate(solver *s, ds_arena *arena, ds_error *err)
{
    double **vectors[] = {&s->weights, &s->gradient, &s->step, &s->direction, &s->product, &s->scales};
    for (size_t i = 0; i < DS_COUNT(vectors); i++) {
        *vectors[i] = ds_new(arena, double, s->size, err);
        if (!*vectors[i])
            return false;
    }

    size_t cells = s->p->rows * s->p->classes;
    s->shares = ds_new(arena, double, cells, err);
    s->per_row = ds_new(arena, double, cells, err);
    return s->shares && s->per_row;
}

double *ds_logistic_fit(const ds_logistic *problem, ds_arena *arena, ds_error *err)
{
    solver s = {.p = problem, .size = problem->columns * problem->classes};
    s.penalised = s.size - problem->classes;
    if (!allocate(&s, arena, err))
        return NULL;

    double loss = loss_at(&s, s.weights);
    for (size_t n = 0; n < MOST_STEPS; n++) {
        find_scales(&s);
        find_gradient(&s);
        double gain = find_step(&s);
        if (gain <= TOLERANCE * loss)
            return s.weights;
        loss = take_step(&s, loss, gain);
    }

    ds_error_set(err, DS_FAILURE, "logistic regression did not converge in %d steps", MOST_STEPS);
    return NULL;
}

/* A model's part in a task of object recognition. */
#include "method/signature.h"

#include <math.h>

#include "math/blas.h"
#include "math/components.h"
#include "math/inference.h"
#include "math/logistic.h"
#include "method/factorization.h"

/* The images that train come first in `order`, and then those that are held out. */
typedef struct {
    const ds_task_images *task;
    const double *features;
    size_t columns, training, count;
    uint32_t *order;
} split;

/* Z-scored, then turned onto principal axes, which the penalty does not notice; with a last column of 1. */
static double *make_predictors(const split *s, size_t axes, ds_arena *arena, ds_error *err)
{
    size_t columns = s->columns;
    ds_moments *moments = ds_new(arena, ds_moments, columns, err);
    double *z = ds_new(arena, double, (s->count * columns), err);
    double *x = ds_new(arena, double, (s->count * (axes + 1)), err);
    if (!moments || !z || !x)
        return NULL;
    for (size_t i = 0; i < s->training; i++)
        for (size_t k = 0; k < columns; k++)
            ds_moments_add(&moments[k], s->features[s->order[i] * columns + k]);
    for (size_t i = 0; i < s->count; i++)
        for (size_t k = 0; k < columns; k++)
            if (moments[k].squares > 0)
                z[i * columns + k] = (s->features[s->order[i] * columns + k] - moments[k].mean) /
                                     sqrt(moments[k].squares / (double)s->training);
    if (!ds_principal_components(z, s->count, columns, axes, axes, x, err))
        return NULL;
    for (size_t i = s->count; i-- > 0;) {
        x[i * (axes + 1) + axes] = 1;
        for (size_t k = axes; k-- > 0;)
            x[i * (axes + 1) + k] = x[i * axes + k];
    }
    return x;
}

static bool test_split(const split *s, double *errors, size_t *correct, ds_arena *arena, ds_error *err)
{
    size_t objects = s->task->objects, width = DS_MIN(s->count, s->columns) + 1;
    uint32_t *class_of = ds_new(arena, uint32_t, s->training, err);
    double *x = make_predictors(s, width - 1, arena, err), *logits = ds_new(arena, double, objects, err);
    if (!class_of || !x || !logits)
        return false;
    for (size_t i = 0; i < s->training; i++)
        class_of[i] = s->task->object_of[s->order[i]];
    double *weights = ds_logistic_fit(&(ds_logistic){s->training, width, objects, x, class_of}, arena, err);
    for (size_t i = s->training; weights && i < s->count; i++) {
        size_t image = s->order[i], own = s->task->object_of[image], rivals = 0;
        ds_dgemm(DS_A_B, 1, objects, width, 1, x + i * width, width, weights, objects, 0, logits, objects);
        for (size_t d = 0; d < objects; d++) {
            errors[image * objects + d] = d == own ? NAN : 1 / (1 + exp(logits[own] - logits[d]));
            rivals += d != own && logits[d] >= logits[own];
        }
        *correct += !rivals;
    }
    return weights != NULL;
}

bool ds_classifier_errors(const ds_task_images *task, const double *features, size_t columns, double *errors,
                          double *accuracy, ds_error *err)
{
    ds_arena arena = {0};
    size_t correct = 0;
    uint32_t *order = ds_new(&arena, uint32_t, task->images, err);
    const uint32_t *fold_of = ds_group_folds(task->object_of, task->tested, task->objects, &arena, err);
    bool ok = order && fold_of;
    for (uint32_t fold = 0; ok && fold < (task->cross_validated ? DS_DECODING_FOLDS : 1); fold++) {
        split s = {task, features, columns, 0, task->images, order};
        for (size_t i = 0, end = task->images; i < task->images; i++) {
            bool held_out = i < task->tested && (!task->cross_validated || fold_of[i] == fold);
            order[held_out ? --end : s.training++] = (uint32_t)i;
        }
        ds_arena scratch = {0};
        ok = s.training == s.count || test_split(&s, errors, &correct, &scratch, err);
        ds_arena_free(&scratch);
    }
    *accuracy = (double)correct / (double)task->tested;
    ds_arena_free(&arena);
    return ok;
}

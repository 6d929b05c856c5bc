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

/* By the mean and deviation of the images that train. */
static double *z_scores(const split *s, ds_arena *arena, ds_error *err)
{
    size_t columns = s->columns;
    ds_moments *moments = ds_new(arena, ds_moments, columns, err);
    double *z = ds_new(arena, double, (s->count * columns), err);
    if (!moments || !z)
        return NULL;

    for (size_t i = 0; i < s->training; i++)
        for (size_t k = 0; k < columns; k++)
            ds_moments_add(&moments[k], s->features[s->order[i] * columns + k]);

    for (size_t i = 0; i < s->count; i++) {
        const double *row = s->features + s->order[i] * columns;
        for (size_t k = 0; k < columns; k++)
            if (moments[k].squares > 0)
                z[i * columns + k] =
                    (row[k] - moments[k].mean) / sqrt(moments[k].squares / (double)s->training);
    }
    return z;
}

/* Z-scored, then turned onto principal axes, which the penalty does not notice; with a last column of 1. */
static double *make_predictors(const split *s, size_t axes, ds_arena *arena, ds_error *err)
{
    double *z = z_scores(s, arena, err);
    double *x = ds_new(arena, double, (s->count * (axes + 1)), err);
    if (!z || !x)
        return NULL;
    if (!ds_principal_components(z, s->count, s->columns, axes, axes, x, err))
        return NULL;

    /* From the end, since the rows move apart in place. */
    for (size_t i = s->count; i-- > 0;) {
        x[i * (axes + 1) + axes] = 1;
        for (size_t k = axes; k-- > 0;)
            x[i * (axes + 1) + k] = x[i * axes + k];
    }
    return x;
}

/* Fills in how often each other object would be chosen over the image's own. Returns whether that wins. */
static bool judge_image(const double *logits, size_t objects, size_t own, double *errors)
{
    bool wins = true;

    for (size_t other = 0; other < objects; other++) {
        if (other == own) {
            errors[other] = NAN;
            continue;
        }

        errors[other] = 1 / (1 + exp(logits[own] - logits[other]));
        if (logits[other] >= logits[own])
            wins = false;
    }
    return wins;
}

static bool test_split(const split *s, double *errors, size_t *correct, ds_arena *arena, ds_error *err)
{
    size_t objects = s->task->objects;
    size_t width = DS_MIN(s->count, s->columns) + 1;

    uint32_t *class_of = ds_new(arena, uint32_t, s->training, err);
    double *x = make_predictors(s, width - 1, arena, err);
    double *logits = ds_new(arena, double, objects, err);
    if (!class_of || !x || !logits)
        return false;

    for (size_t i = 0; i < s->training; i++)
        class_of[i] = s->task->object_of[s->order[i]];
    double *weights = ds_logistic_fit(&(ds_logistic){s->training, width, objects, x, class_of}, arena, err);
    if (!weights)
        return false;

    for (size_t i = s->training; i < s->count; i++) {
        size_t image = s->order[i];
        ds_dgemm(DS_A_B, 1, objects, width, 1, x + i * width, width, weights, objects, 0, logits, objects);
        if (judge_image(logits, objects, s->task->object_of[image], errors + image * objects))
            ++*correct;
    }
    return true;
}

static void hold_out(split *s, const uint32_t *fold_of, uint32_t fold)
{
    const ds_task_images *task = s->task;
    size_t end = task->images;
    s->training = 0;

    for (uint32_t image = 0; image < task->images; image++) {
        bool is_held_out = image < task->tested && (!task->cross_validated || fold_of[image] == fold);
        if (is_held_out)
            s->order[--end] = image;
        else
            s->order[s->training++] = image;
    }
}

static bool test_folds(split *s, double *errors, size_t *correct, ds_arena *arena, ds_error *err)
{
    const ds_task_images *task = s->task;
    s->order = ds_new(arena, uint32_t, task->images, err);
    const uint32_t *fold_of = ds_group_folds(task->object_of, task->tested, task->objects, arena, err);
    if (!s->order || !fold_of)
        return false;

    uint32_t folds = task->cross_validated ? DS_DECODING_FOLDS : 1;
    for (uint32_t fold = 0; fold < folds; fold++) {
        hold_out(s, fold_of, fold);
        if (s->training == s->count)
            continue;

        ds_arena scratch = {0};
        bool ok = test_split(s, errors, correct, &scratch, err);
        ds_arena_free(&scratch);
        if (!ok)
            return false;
    }
    return true;
}

bool ds_classifier_errors(const ds_task_images *task, const double *features, size_t columns, double *errors,
                          double *accuracy, ds_error *err)
{
    split s = {.task = task, .features = features, .columns = columns, .count = task->images};
    size_t correct = 0;

    ds_arena arena = {0};
    bool ok = test_folds(&s, errors, &correct, &arena, err);
    ds_arena_free(&arena);

    *accuracy = (double)correct / (double)task->tested;
    return ok;
}

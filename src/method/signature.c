#include "method/signature.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <string.h>

#include "math/inference.h"
#include "table/stats.h"

#define MOST_SENSITIVITY 5.0

enum { MOST_BLOCKS = 50 };

/* Z of the mean error, as [shown][chosen]. */
static double *find_alarms(const ds_task_images *task, const double *errors, ds_arena *arena, ds_error *err)
{
    size_t objects = task->objects;
    ds_moments *confusions = ds_new(arena, ds_moments, (objects * objects), err);
    double *alarms = ds_new(arena, double, (objects * objects), err);
    if (!confusions || !alarms)
        return NULL;

    for (size_t i = 0; i < task->tested; i++)
        for (size_t d = 0; d < objects; d++)
            ds_moments_add(&confusions[task->object_of[i] * objects + d], errors[i * objects + d]);

    for (size_t i = 0; i < objects * objects; i++)
        alarms[i] = gsl_cdf_ugaussian_Pinv(ds_moments_mean(confusions[i]));
    return alarms;
}

static double sensitivity(double error, double alarms)
{
    double value = gsl_cdf_ugaussian_Qinv(error) - alarms;
    return isnan(value) ? NAN : fmax(-MOST_SENSITIVITY, fmin(value, MOST_SENSITIVITY));
}

bool ds_signatures(const ds_task_images *task, double *errors, double *i1, ds_error *err)
{
    ds_arena arena = {0};
    size_t objects = task->objects;
    const double *alarms = find_alarms(task, errors, &arena, err);

    for (size_t i = 0; alarms && i < task->tested; i++) {
        double *row = errors + i * objects;
        for (size_t d = 0; d < objects; d++)
            row[d] = sensitivity(row[d], alarms[d * objects + task->object_of[i]]);
        i1[i] = ds_mean(row, objects);
    }

    bool ok = alarms != NULL;
    ds_arena_free(&arena);
    return ok;
}

ds_sampling ds_signature_sampling(const ds_task_images *task)
{
    ds_sampling sampling = {.units = DS_MIN(task->tested, (size_t)MOST_BLOCKS), .order = 1};
    if (sampling.units >= DS_LEAST_UNITS)
        sampling.df = (double)sampling.units - 1;
    return sampling;
}

typedef struct {
    const double *errors;
    double *i1, *i2;
} observer;

/* The signatures without one block of images, or with all for DS_NONE. An image counts in the false alarms of
 * other objects' images too, so they are all worked out anew. */
static bool sign_without(const ds_task_images *task, const observer *o, size_t block, ds_error *err)
{
    size_t objects = task->objects;
    memcpy(o->i2, o->errors, task->tested * objects * sizeof *o->i2);
    for (size_t i = block; i < task->tested; i += MOST_BLOCKS)
        for (size_t d = 0; d < objects; d++)
            o->i2[i * objects + d] = NAN;

    return ds_signatures(task, o->i2, o->i1, err);
}

static bool correlate_without(const ds_task_images *task, const observer *pair, size_t block, double *i1,
                              double *i2, ds_error *err)
{
    if (!sign_without(task, &pair[0], block, err) || !sign_without(task, &pair[1], block, err))
        return false;

    *i1 = ds_pearson(pair[0].i1, pair[1].i1, task->tested).r;
    *i2 = ds_pearson(pair[0].i2, pair[1].i2, task->tested * task->objects).r;
    return true;
}

static bool score_pair(const ds_task_images *task, const observer *pair, double *i1_score, double *i2_score,
                       ds_error *err)
{
    if (!correlate_without(task, pair, DS_NONE, i1_score, i2_score, err))
        return false;

    size_t blocks = ds_signature_sampling(task).units;
    for (size_t block = 0; block < blocks; block++) {
        double i1, i2;
        if (!correlate_without(task, pair, block, &i1, &i2, err))
            return false;
        i1_score[1 + block] = ds_jackknife_deviation(i1, i1_score[0], blocks);
        i2_score[1 + block] = ds_jackknife_deviation(i2, i2_score[0], blocks);
    }
    return true;
}

bool ds_score_signatures(const ds_task_images *task, const double *first, const double *second,
                         double *i1_score, double *i2_score, ds_error *err)
{
    ds_arena arena = {0};
    size_t images = task->tested, entries = images * task->objects;
    double *i1 = ds_new(&arena, double, 2 * (images + entries), err);
    if (!i1)
        return false;

    double *i2 = i1 + 2 * images;
    observer pair[] = {{first, i1, i2}, {second, i1 + images, i2 + entries}};
    bool ok = score_pair(task, pair, i1_score, i2_score, err);
    ds_arena_free(&arena);
    return ok;
}

double ds_signature_bytes(const ds_task_images *task)
{
    double objects = (double)task->objects;
    return 3 * (double)task->tested * objects * sizeof(double) +
           objects * objects * (sizeof(ds_moments) + sizeof(double));
}

#include "analysis/common/dim_sets.h"

#include <math.h>

#include "base/hash.h"

typedef enum { NEITHER, UPPER, LOWER } half;

struct ds_dim_sets {
    size_t rows, width;
    float *w;
    bool *members[DS_DIM_SETS]; /* per dimension */
    double *taken;
};

size_t ds_run_dim_set_count(const ds_run *run)
{
    return run->as_published ? DS_VARIED_HALF : DS_DIM_SETS;
}

/* Of equal values, the earlier is the higher. */
static half half_of(const double *values, size_t width, size_t k)
{
    if (!values || isnan(values[k]))
        return NEITHER;

    size_t count = 0, ahead = 0;
    for (size_t j = 0; j < width; j++) {
        count += !isnan(values[j]);
        ahead += values[j] > values[k] || (values[j] == values[k] && j < k);
    }

    if (ahead < count / 2)
        return UPPER;
    return ahead < count - count / 2 ? NEITHER : LOWER;
}

static const double *universality_of(const ds_model *model)
{
    return isnan(ds_current_universality(model)) ? NULL : model->scores->universality;
}

uint64_t *ds_run_dim_set_inputs(ds_run *run, uint64_t inputs)
{
    uint64_t *hashes = ds_few(run->arena, uint64_t, run->model_count);
    for (size_t m = 0; m < run->model_count; m++) {
        const ds_fit_record *fit = run->models[m]->fit;
        const double *u = universality_of(run->models[m]);

        hashes[m] = ds_hash_number(inputs, fit->w.hash);
        for (size_t k = 0; u && k < fit->width; k++) {
            hashes[m] = ds_hash_number(hashes[m], half_of(u, fit->width, k));
            hashes[m] = ds_hash_number(hashes[m], isnan(u[k]));
        }
    }
    return hashes;
}

/* Over all images, and only of the dimensions that have a score, so that both cuts are of the same ones. */
static double *find_deviations(const ds_fit_record *fit, const float *w, const double *u, ds_arena *arena)
{
    if (!u)
        return NULL;

    ds_moments *moments = ds_few(arena, ds_moments, fit->width);
    for (size_t i = 0; i < fit->rows; i++)
        for (size_t k = 0; k < fit->width; k++)
            ds_moments_add(&moments[k], w[i * fit->width + k]);

    double *deviations = ds_few(arena, double, fit->width);
    for (size_t k = 0; k < fit->width; k++)
        deviations[k] = isnan(u[k]) ? NAN : ds_moments_deviation(moments[k]);
    return deviations;
}

static void cut(ds_dim_sets *sets, const double *u, const double *deviations, ds_arena *arena)
{
    for (size_t set = 0; set < DS_DIM_SETS; set++)
        sets->members[set] = ds_few(arena, bool, sets->width);

    for (size_t k = 0; k < sets->width; k++) {
        half by_universality = half_of(u, sets->width, k);
        half by_variance = half_of(deviations, sets->width, k);

        sets->members[DS_ALL_DIMS][k] = true;
        sets->members[DS_UNIVERSAL_HALF][k] = by_universality == UPPER;
        sets->members[DS_SPECIFIC_HALF][k] = by_universality == LOWER;
        sets->members[DS_VARIED_HALF][k] = by_variance == UPPER;
        sets->members[DS_FLAT_HALF][k] = by_variance == LOWER;
    }
}

ds_dim_sets *ds_load_dim_sets(const ds_study *study, const ds_model *model, const uint32_t *rows,
                              size_t count, ds_arena *arena, ds_error *err)
{
    size_t width = model->fit->width;
    ds_dim_sets *sets = ds_one(arena, ds_dim_sets);
    *sets = (ds_dim_sets){.rows = count, .width = width};
    sets->w = ds_new(arena, float, (count * width), err);
    sets->taken = ds_new(arena, double, (count * width), err);
    if (!sets->w || !sets->taken)
        return NULL;

    ds_arena scratch = {0};
    const float *w = ds_fit_read(study->store, model->fit, 0, &scratch, err);
    if (!w) {
        ds_arena_free(&scratch);
        return NULL;
    }

    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < width; k++)
            sets->w[i * width + k] = w[rows[i] * width + k];

    const double *u = universality_of(model);
    cut(sets, u, find_deviations(model->fit, w, u, &scratch), arena);
    ds_arena_free(&scratch);
    return sets;
}

double ds_dim_sets_bytes(const ds_run *run, size_t count)
{
    size_t per_column = count * (sizeof(float) + sizeof(double)) + run->study->images->count * sizeof(float);
    return (double)per_column * (double)run->widest;
}

const double *ds_take_dim_set(ds_dim_sets *sets, ds_dim_set set, size_t *width)
{
    const bool *members = sets->members[set];
    *width = 0;
    for (size_t k = 0; k < sets->width; k++)
        *width += members[k];

    double *next = sets->taken;
    for (size_t i = 0; i < sets->rows; i++)
        for (size_t k = 0; k < sets->width; k++)
            if (members[k])
                *next++ = sets->w[i * sets->width + k];
    return sets->taken;
}

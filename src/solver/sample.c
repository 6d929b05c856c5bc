/* Dividing a sampled image's rows of F and W by the root of its chance keeps W non-negative, and keeps FᵀW
 * and WᵀW unbiased. So the sample is a problem of the same form. */
#include "solver/sample.h"

#include <math.h>

#include "base/random.h"
#include "base/small.h"
#include "math/blas.h"

/* Ridge leverage (Alaoui and Mahoney 2015) is high in a small group of images that could earn a column of its
 * own, and that a uniform sample would miss. Returns the sum. */
static double find_leverage(const ds_sketch *sketch, size_t rank, double *leverage)
{
    ds_panels factor = sketch->factor;
    double sum = 0;

    for (size_t panel = 0; panel < factor.count; panel++) {
        double *of_panel = leverage + panel * DS_LANES;

        for (size_t j = 0; j < factor.width; j++) {
            const float *line = ds_panel(factor, panel) + j * DS_LANES;
            double weight = 1 / (sketch->values[j] + sketch->values[rank - 1]);
            for (size_t i = 0; i < DS_LANES; i++)
                of_panel[i] += weight * line[i] * line[i];
        }

        for (size_t i = 0; i < DS_LANES; i++)
            sum += of_panel[i];
    }
    return sum;
}

/* Half by leverage and half evenly. The draws are the same at every call, so a larger sample contains a
 * smaller one. */
static bool draw_rows(ds_sample *drawn, const ds_sketch *sketch, size_t images, size_t rank, size_t wanted,
                      ds_error *err)
{
    double *leverage = ds_new(&drawn->arena, double, ds_whole_lines(images), err);
    drawn->rows = ds_new(&drawn->arena, size_t, images, err);
    drawn->scales = ds_new(&drawn->arena, float, images, err);
    if (!leverage || !drawn->rows || !drawn->scales)
        return false;

    double all = find_leverage(sketch, rank, leverage);
    ds_random random = ds_random_start(0, 1);

    for (size_t row = 0; row < images; row++) {
        double chance = fmin(1, (double)wanted * (leverage[row] / all + 1 / (double)images) / 2);
        if (wanted >= images)
            chance = 1;
        if (ds_random_uniform(&random) >= chance)
            continue;

        drawn->rows[drawn->size] = row;
        drawn->scales[drawn->size] = (float)(1 / sqrt(chance));
        drawn->size++;
    }
    return true;
}

static void gather(const ds_sample *drawn, ds_panels out, ds_panels in)
{
    for (size_t i = 0; i < drawn->size; i++)
        for (size_t j = 0; j < in.width; j++)
            *ds_panels_at(out, i, j) = drawn->scales[i] * *ds_panels_at(in, drawn->rows[i], j);
}

bool ds_sample_draw(ds_sample *drawn, const ds_operator *kernel, const ds_sketch *sketch, size_t wanted,
                    const ds_fit_options *options, ds_error *err)
{
    *drawn = (ds_sample){.seeds = options->seeds};
    if (!draw_rows(drawn, sketch, kernel->rows, options->rank, wanted, err))
        return false;

    if (!ds_panels_new(&drawn->factor, drawn->size, sketch->factor.width, &drawn->arena, err))
        return false;
    gather(drawn, drawn->factor, sketch->factor);

    drawn->w = ds_panels_new_set(drawn->seeds, drawn->size, options->rank, &drawn->arena, err);
    return drawn->w != NULL;
}

void ds_sample_take(const ds_sample *drawn, const ds_panels *w)
{
    for (size_t seed = 0; seed < drawn->seeds; seed++)
        gather(drawn, drawn->w[seed], w[seed]);
}

void ds_sample_weigh(const ds_sample *drawn)
{
    for (size_t seed = 0; seed < drawn->seeds; seed++)
        for (size_t i = 0; i < drawn->size; i++)
            for (size_t j = 0; j < drawn->w->width; j++)
                *ds_panels_at(drawn->w[seed], i, j) *= drawn->scales[i];
}

/* By least squares on the sample. */
static bool predict(const ds_sample *drawn, ds_panels factor, const ds_panels *w, ds_pool *pool,
                    ds_arena *arena, ds_error *err)
{
    const double resolved_share = 1e-9;
    size_t width = factor.width;
    size_t rank = w->width;

    double *root = ds_new(arena, double, (width * width), err);
    double *weights = ds_new(arena, double, (rank * width), err);
    double *half = ds_new(arena, double, (rank * width), err);
    if (!root || !weights || !half)
        return false;

    ds_spectrum spectrum;
    if (!ds_panels_cross(root, drawn->factor, drawn->factor, pool, err))
        return false;
    if (!ds_inverse_root(root, width, 0, resolved_share, &spectrum, err))
        return false;
    size_t kept = spectrum.kept;

    for (size_t seed = 0; seed < drawn->seeds; seed++) {
        if (!ds_panels_cross(weights, drawn->w[seed], drawn->factor, pool, err))
            return false;

        ds_dgemm(DS_A_BT, rank, kept, width, 1, weights, width, root, width, 0, half, kept);
        ds_dgemm(DS_A_B, rank, width, kept, 1, half, kept, root, width, 0, weights, width);
        if (!ds_panels_mix(w[seed], factor, weights, false, pool, err))
            return false;
    }
    return true;
}

bool ds_sample_extend(const ds_sample *drawn, ds_panels factor, const ds_panels *w, ds_pool *pool,
                      ds_error *err)
{
    ds_arena arena = {0};
    bool ok = predict(drawn, factor, w, pool, &arena, err);

    ds_arena_free(&arena);
    return ok;
}

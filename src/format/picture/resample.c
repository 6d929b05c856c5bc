/* Separable convolution with Keys' cubic (a = -1/2), widened when shrinking. Colour is weighted by alpha, so
 * that whatever transparent pixels hold cannot bleed into an edge. */
#include "format/picture.h"

#include <math.h>

typedef float rgba __attribute__((vector_size(4 * sizeof(float))));

/* The source pixels that make up each output pixel along one axis. */
typedef struct {
    size_t most;
    size_t *first, *count;
    float *weights; /* `most` for each output pixel */
} filter;

static double cubic(double x)
{
    x = fabs(x);
    if (x < 1)
        return (1.5 * x - 2.5) * x * x + 1;
    return x < 2 ? ((-0.5 * x + 2.5) * x - 4) * x + 2 : 0;
}

static bool plan_axis(size_t size, double start, double length, size_t out_size, ds_arena *arena,
                      filter *axis, ds_error *err)
{
    double step = length / (double)out_size, spread = fmax(step, 1);
    axis->most = DS_MIN((size_t)ceil(4 * spread) + 1, size);
    axis->first = ds_new(arena, size_t, out_size, err);
    axis->count = ds_new(arena, size_t, out_size, err);
    axis->weights = ds_new(arena, float, (out_size * axis->most), err);
    if (!axis->first || !axis->count || !axis->weights)
        return false;

    for (size_t i = 0; i < out_size; i++) {
        double centre = fmin(fmax(start + ((double)i + 0.5) * step, 0), (double)size);
        size_t first = (size_t)fmax(centre - 2 * spread + 0.5, 0);
        size_t count = DS_MIN((size_t)fmin(centre + 2 * spread + 0.5, (double)size) - first, axis->most);

        float *weights = axis->weights + i * axis->most;
        double sum = 0;
        for (size_t k = 0; k < count; k++) {
            weights[k] = (float)cubic(((double)(first + k) + 0.5 - centre) / spread);
            sum += weights[k];
        }
        for (size_t k = 0; k < count; k++)
            weights[k] /= (float)sum;

        axis->first[i] = first;
        axis->count[i] = count;
    }
    return true;
}

static void filter_row(const ds_pixel *row, const filter *across, size_t width, rgba *weighted, rgba *out)
{
    for (size_t x = across->first[0]; x < across->first[width - 1] + across->count[width - 1]; x++)
        weighted[x] = (rgba){row[x].r, row[x].g, row[x].b, 1} * (float)row[x].a;

    for (size_t x = 0; x < width; x++) {
        const rgba *from = weighted + across->first[x];
        const float *weights = across->weights + x * across->most;
        rgba sum = {0};
        for (size_t k = 0; k < across->count[x]; k++)
            sum += from[k] * weights[k];
        out[x] = sum;
    }
}

static uint8_t to_byte(float value)
{
    if (value <= 0)
        return 0;
    if (value >= 255)
        return 255;
    /* NOLINTNEXTLINE(bugprone-incorrect-roundings): it is positive here, and lround is slow */
    return (uint8_t)(value + 0.5F);
}

static ds_pixel to_pixel(rgba sum)
{
    if (sum[3] < 0.5F)
        return (ds_pixel){0};
    rgba colour = sum / sum[3];
    return (ds_pixel){to_byte(colour[0]), to_byte(colour[1]), to_byte(colour[2]), to_byte(sum[3])};
}

static bool convolve(const ds_picture *picture, ds_region region, ds_arena *scratch, ds_picture *out,
                     ds_error *err)
{
    size_t width = out->width;
    filter across, down;
    if (!plan_axis(picture->width, region.left, region.width, width, scratch, &across, err))
        return false;
    if (!plan_axis(picture->height, region.top, region.height, out->height, scratch, &down, err))
        return false;

    rgba *weighted = ds_new(scratch, rgba, picture->width + (1 + down.most) * width, err);
    if (!weighted)
        return false;
    rgba *sums = weighted + picture->width, *ring = sums + width; /* the latest rows, filtered across */

    size_t next = down.first[0];
    for (size_t y = 0; y < out->height; y++) {
        for (; next < down.first[y] + down.count[y]; next++)
            filter_row(picture->pixels + next * picture->width, &across, width, weighted,
                       ring + next % down.most * width);

        for (size_t k = 0; k < down.count[y]; k++) {
            const rgba *row = ring + (down.first[y] + k) % down.most * width;
            float weight = down.weights[y * down.most + k];
            for (size_t x = 0; x < width; x++)
                sums[x] += row[x] * weight;
        }

        for (size_t x = 0; x < width; x++) {
            out->pixels[y * width + x] = to_pixel(sums[x]);
            sums[x] = (rgba){0};
        }
    }
    return true;
}

bool ds_picture_resample(const ds_picture *picture, ds_region region, size_t width, size_t height,
                         ds_arena *arena, ds_picture *out, ds_error *err)
{
    ds_picture result;
    if (!ds_picture_new(width, height, arena, &result, err))
        return false;
    result.damaged = picture->damaged;

    ds_arena scratch = {0};
    bool ok = convolve(picture, region, &scratch, &result, err);
    ds_arena_free(&scratch);
    if (ok)
        *out = result;
    return ok;
}

ds_region ds_picture_whole(const ds_picture *picture)
{
    return (ds_region){0, 0, (double)picture->width, (double)picture->height};
}

ds_region ds_picture_centre(const ds_picture *picture, size_t width, size_t height)
{
    ds_region whole = ds_picture_whole(picture);
    double scale = fmin(whole.width / (double)width, whole.height / (double)height);
    double across = scale * (double)width, down = scale * (double)height;
    return (ds_region){(whole.width - across) / 2, (whole.height - down) / 2, across, down};
}

bool ds_picture_fit(const ds_picture *picture, size_t width, size_t height, ds_arena *arena, ds_picture *out,
                    ds_error *err)
{
    ds_region whole = ds_picture_whole(picture);
    double scale = fmin((double)width / whole.width, (double)height / whole.height);
    return ds_picture_resample(picture, whole, (size_t)fmax(round(scale * whole.width), 1),
                               (size_t)fmax(round(scale * whole.height), 1), arena, out, err);
}

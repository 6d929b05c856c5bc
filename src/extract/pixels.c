/* The baseline model: each picture itself, made small. */
#include "extract/pass.h"

#include <string.h>

#include "base/small.h"

enum { DEFAULT_SIDE = 16, CHANNELS = 3 };

typedef struct {
    FILE *rows;
    size_t done, count;
    const ds_progress *progress;
} writing;

bool ds_pass_is_pixels(const ds_pass *pass)
{
    return !strcmp(pass->network, DS_PIXELS_NETWORK);
}

static size_t side_of(const ds_extract_request *request)
{
    return request->size ? request->size : DEFAULT_SIDE;
}

static bool write_row(void *context, const ds_picture *picture, ds_error *err)
{
    writing *w = context;
    for (size_t i = 0; i < picture->width * picture->height; i++)
        fwrite_unlocked(&picture->pixels[i], 1, CHANNELS, w->rows);

    w->done++;
    return ds_progress_report(w->progress, (double)w->done / (double)w->count, err, "reading");
}

bool ds_run_pixels(const ds_pass *pass, ds_target *target, ds_pool *pool, const ds_progress *progress,
                   ds_error *err)
{
    ds_product *product = &pass->products[0];
    size_t side = side_of(target->request);
    product->columns = CHANNELS * side * side;

    const char *preprocessing = ds_format(target->arena, "squash to %zux%zu bicubic, RGB", side, side);
    ds_product_describe(product, "preprocessing", preprocessing, target->arena);
    ds_product_describe(product, "parameters", "0", target->arena);
    if (!ds_target_begin(target, product, DS_UINT8, err))
        return false;

    ds_feed *feed = target->feed;
    writing w = {.rows = product->rows, .count = feed->count, .progress = progress};
    return ds_feed_read(feed, 0, feed->count, side, pool, write_row, &w, progress, err);
}

static bool collect_row(void *context, const ds_picture *picture, ds_error *err)
{
    (void)err;
    float **next = context;
    for (size_t i = 0; i < picture->width * picture->height; i++) {
        ds_pixel pixel = picture->pixels[i];
        memcpy(*next, (float[CHANNELS]){pixel.r, pixel.g, pixel.b}, CHANNELS * sizeof **next);
        *next += CHANNELS;
    }
    return true;
}

float *ds_pixels_collect(ds_feed *feed, const ds_extract_request *request, ds_pool *pool,
                         const ds_progress *progress, size_t *columns, ds_arena *arena, ds_error *err)
{
    size_t side = side_of(request);
    *columns = CHANNELS * side * side;

    float *rows = ds_arena_alloc(arena, feed->count, *columns * sizeof *rows, err);
    float *next = rows;
    if (!rows || !ds_feed_read(feed, 0, feed->count, side, pool, collect_row, &next, progress, err))
        return NULL;
    return rows;
}

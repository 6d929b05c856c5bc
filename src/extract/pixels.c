/* The baseline model: each picture itself, made small. */
#include "extract/run.h"

enum { DEFAULT_SIDE = 16 };

typedef struct {
    FILE *rows;
    size_t done, count;
    const ds_progress *progress;
} writing;

static bool write_row(void *context, const ds_picture *picture, ds_error *err)
{
    writing *w = context;
    for (size_t i = 0; i < picture->width * picture->height; i++)
        fwrite_unlocked(&picture->pixels[i], 1, 3, w->rows);
    return ds_progress_report(w->progress, (double)++w->done / (double)w->count, err, "reading");
}

bool ds_run_pixels(const ds_pass *pass, const ds_target *target, ds_feed *feed, ds_pool *pool,
                   const ds_progress *progress, ds_error *err)
{
    ds_product *product = pass->products;
    size_t side = target->request->size ? target->request->size : DEFAULT_SIDE;
    product->columns = 3 * side * side;
    const char *how = ds_arena_format(target->arena, err, "squash to %zux%zu bicubic, RGB", side, side);
    if (!how || !ds_model_set_metadata(&product->described, "preprocessing", how, target->arena, err) ||
        !ds_model_set_metadata(&product->described, "parameters", "0", target->arena, err) ||
        !ds_target_begin(target, product, DS_UINT8, err))
        return false;
    writing w = {product->rows, 0, feed->count, progress};
    return ds_feed_read(feed, 0, feed->count, side, pool, write_row, &w, progress, err);
}

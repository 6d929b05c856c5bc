#include "extract/continuation.h"

#include <unistd.h>

#include "base/small.h"
#include "extract/recipe.h"
#include "format/npy.h"
#include "store/earlier.h"
#include "study/extraction.h"

static bool can_be_read(const ds_feed *feed, size_t row)
{
    if (feed->texts)
        return true;

    ds_arena scratch = {0};
    ds_error ignored;
    size_t size = 0;
    bool is_there = ds_originals_load(feed->originals, row, &scratch, &size, &ignored) != NULL;
    ds_arena_free(&scratch);
    return is_there;
}

bool ds_continuation_feed(const ds_feed *whole, const ds_pass *pass, ds_feed *tail, ds_arena *arena,
                          ds_error *err)
{
    size_t first = pass->kept_rows;
    if (!ds_pass_is_pixels(pass) && can_be_read(whole, first - 1))
        first--;

    size_t count = whole->count - first;
    size_t *rows = ds_new(arena, size_t, count, err);
    if (!rows)
        return false;
    for (size_t i = 0; i < count; i++)
        rows[i] = first + i;

    *tail = (ds_feed){.count = count, .names = whole->names + first, .images = whole->images, .rows = rows};
    if (whole->texts) {
        tail->texts = whole->texts + first;
    } else {
        tail->originals = whole->originals;
        tail->warned = whole->warned + first;
    }
    return true;
}

bool ds_continuation_check(const ds_target *target, const ds_product *product, size_t images, ds_error *err)
{
    const ds_features_record *earlier = product->earlier;
    bool has_earlier_row = earlier->rows + target->feed->count > images;
    if (!has_earlier_row)
        return true;

    float *row = ds_new(target->arena, float, product->columns, err);
    if (!row)
        return false;
    size_t size = product->columns * sizeof *row;
    if (fflush(product->rows) || pread(fileno(product->rows), row, size, DS_NPY_HEADER_SIZE) != (ssize_t)size)
        return ds_fail_errno(err, "cannot write the features of %s", product->name);

    return ds_recipe_check_row(target->store, earlier, earlier->rows - 1, row, product->columns, err);
}

static bool read_request(const ds_model_record *model, const ds_extract_request *given,
                         ds_extract_request *request, ds_arena *arena, ds_error *err)
{
    if (!ds_recipe_read(ds_model_metadata(model, DS_RECIPE_COLUMN), request, arena, err))
        return ds_fail_in(err, "%s", model->name);

    request->continued = model->name;
    request->device = given->device;
    request->batch = given->batch;
    if (!request->text) {
        request->root = given->root;
        request->cells = given->cells;
    }
    return true;
}

ds_extract_request *ds_continuation_requests(ds_store *store, const ds_extract_request *given,
                                             ds_arena *arena, size_t *count, ds_error *err)
{
    ds_model_record *models = NULL;
    size_t model_count = 0;
    if (!ds_record_list(store, &ds_model_type, DS_KEY(0), 0, arena, &models, &model_count, err))
        return NULL;

    ds_extract_request *requests = ds_few(arena, ds_extract_request, model_count);
    *count = 0;
    for (const ds_model_record *model = models; model < models + model_count; model++) {
        ds_features_record *earlier = NULL;
        if (!ds_earlier_features_get(store, model->id, arena, &earlier, err))
            return NULL;
        if (!earlier || !ds_features_were_extracted(earlier, model))
            continue;

        if (!read_request(model, given, &requests[*count], arena, err))
            return NULL;
        ++*count;
    }

    if (*count)
        return requests;
    ds_error_set(err, DS_USAGE, "extract needs a NETWORK, since no model that it made lacks any image");
    return NULL;
}

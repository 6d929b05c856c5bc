/* A pretrained network: pictures go to Python, and rows come back. */
#include "extract/run.h"

#include <math.h>

#include "base/text.h"
#include "extract/python.h"
#include "format/array.h"

/* Returns the network's description. A pass without products asks for the list of layers. */
static json_t *load(ds_python *python, const ds_extract_request *request, const ds_pass *pass,
                    size_t pictures, size_t threads, ds_error *err)
{
    json_t *layers = json_array();
    for (size_t i = 0; i < pass->count; i++)
        json_array_append_new(layers, json_string(pass->products[i].layer));
    json_t *asked = json_pack(
        "{s:s, s:o, s:s?, s:s?, s:b, s:b, s:I, s:I, s:I, s:I, s:I}", "network", pass->network, "layers",
        layers, "pool", request->pooling, "device", request->device, "trained", !request->untrained, "half",
        request->half, "seed", (json_int_t)request->seed, "size", (json_int_t)request->size, "batch",
        (json_int_t)request->batch, "pictures", (json_int_t)pictures, "threads", (json_int_t)threads);
    python->activity = "loading (the first time, downloading)";
    bool ok = ds_python_start(python, request->program, asked, err);
    json_decref(asked);
    return ok ? ds_python_message(python, err) : NULL;
}

static bool begin_product(const ds_target *target, ds_product *product, const json_t *columns,
                          json_t *metadata, ds_error *err)
{
    product->columns = (size_t)json_integer_value(columns);
    if (!product->columns || product->columns > DS_ARRAY_COLUMN_LIMIT)
        return ds_fail(err, "layer %s gives %s values for each picture, and the limit is %s; use --pool mean",
                       product->layer, ds_count_text(product->columns).text,
                       ds_count_text(DS_ARRAY_COLUMN_LIMIT).text);
    for (void *at = json_object_iter(metadata); at; at = json_object_iter_next(metadata, at)) {
        const char *value = json_string_value(json_object_iter_value(at));
        if (value &&
            !ds_model_set_metadata(&product->described, json_object_iter_key(at), value, target->arena, err))
            return false;
    }
    return ds_target_begin(target, product, DS_FLOAT32, err);
}

static bool send_picture(void *python, const ds_picture *picture, ds_error *err)
{
    uint32_t sides[] = {(uint32_t)picture->width, (uint32_t)picture->height};
    return ds_python_send(python, sides, sizeof sides, err) &&
           ds_python_send(python, picture->pixels, picture->width * picture->height * sizeof(ds_pixel), err);
}

static bool receive_row(ds_python *python, const ds_product *product, const char *picture, ds_error *err)
{
    float piece[4096];
    for (size_t done = 0; done < product->columns; done += DS_COUNT(piece)) {
        size_t count = DS_MIN(DS_COUNT(piece), product->columns - done);
        if (!ds_python_receive(python, piece, count * sizeof *piece, err))
            return false;
        for (size_t i = 0; i < count; i++)
            if (!isfinite(piece[i]))
                return ds_fail(err, "layer %s gives NaN or an infinite value for %s", product->layer,
                               picture);
        if (fwrite(piece, sizeof *piece, count, product->rows) < count)
            return ds_fail_errno(err, "cannot write the features of %s", product->name);
    }
    return true;
}

static bool receive_batch(ds_python *python, const ds_pass *pass, const char *const *pictures, size_t count,
                          ds_error *err)
{
    json_t *message = ds_python_message(python, err);
    bool ok = message != NULL;
    json_decref(message);
    for (size_t i = 0; ok && i < pass->count; i++)
        for (size_t row = 0; ok && row < count; row++)
            ok = receive_row(python, &pass->products[i], pictures[row], err);
    return ok;
}

/* One batch ahead, so that Python preprocesses it while the network runs. */
static bool exchange(ds_python *python, const ds_pass *pass, ds_feed *feed, size_t batch, ds_pool *pool,
                     ds_error *err)
{
    for (size_t sent = 0, done = 0; done < feed->count;) {
        size_t ahead = DS_MIN(done + 2 * batch, feed->count), count = DS_MIN(batch, feed->count - done);
        if (!ds_feed_read(feed, sent, ahead - sent, 0, pool, send_picture, python, python->progress, err) ||
            !receive_batch(python, pass, feed->names + done, count, err))
            return false;
        sent = ahead;
        done += count;
        python->fraction = (double)done / (double)feed->count;
    }
    return true;
}

bool ds_run_network(const ds_pass *pass, const ds_target *target, ds_feed *feed, ds_pool *pool,
                    const ds_progress *progress, ds_error *err)
{
    ds_python python = {.progress = progress};
    json_t *network = load(&python, target->request, pass, feed->count, ds_pool_threads(pool), err);
    const json_t *warnings = json_object_get(network, "warnings");
    const char *device = json_string_value(json_object_get(network, "device"));
    for (size_t i = 0; i < json_array_size(warnings); i++)
        ds_warn(progress, "%s: %s", pass->network, json_string_value(json_array_get(warnings, i)));
    bool ok =
        network && (python.activity = ds_arena_format(target->arena, err, "on %s", device ? device : "?"));
    for (size_t i = 0; ok && i < pass->count; i++)
        ok = begin_product(target, &pass->products[i], json_array_get(json_object_get(network, "columns"), i),
                           json_array_get(json_object_get(network, "metadata"), i), err);
    ok = ok && exchange(&python, pass, feed, target->request->batch, pool, err);
    json_decref(network);
    ds_python_stop(&python);
    return ok;
}

ds_table *ds_extract_layers(const ds_extract_request *request, ds_arena *arena, const ds_progress *progress,
                            ds_error *err)
{
    static const ds_column columns[] = {
        {"layer", "its name, for --layer", DS_COLUMN_TEXT, 0},
        {"type", "the module's class", DS_COLUMN_TEXT, 0},
        {"shape", "its output for a square picture, before pooling", DS_COLUMN_TEXT, 0},
        {"depth", "the share of the parameters that has been used by then", DS_COLUMN_NUMBER, 3},
    };
    ds_python python = {.progress = progress};
    json_t *network = load(&python, request, &(ds_pass){.network = request->networks[0]}, 0, 1, err);
    ds_python_stop(&python);
    if (!network) {
        ds_error_locate(err, "%s", request->networks[0]);
        return NULL;
    }
    const json_t *layers = json_object_get(network, "layers");
    ds_table *table = ds_table_new(arena, columns, DS_COUNT(columns), err);
    for (size_t row = 0; table && row < json_array_size(layers); row++) {
        const json_t *cells = json_array_get(layers, row);
        ds_table_add_row(table);
        for (size_t i = 0; i + 1 < DS_COUNT(columns); i++)
            ds_table_put_text(table, json_string_value(json_array_get(cells, i)));
        ds_table_put_number(table, json_number_value(json_array_get(cells, DS_COUNT(columns) - 1)));
    }
    json_decref(network);
    return table && ds_table_check(table, err) ? table : NULL;
}

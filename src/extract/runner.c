#include "extract/runner.h"

#include <math.h>
#include <string.h>

#include "base/small.h"
#include "base/text.h"
#include "format/array.h"

static void put_count(json_t *object, const char *key, size_t count)
{
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

/* Null leaves it to the network. */
static json_t *reads_text(const ds_runner *runner)
{
    if (runner->feed)
        return json_boolean(runner->feed->texts);
    return runner->options->text ? json_true() : json_null();
}

/* NULL if a name is not UTF-8. */
static json_t *write_request(const ds_runner *runner)
{
    const ds_extract_request *options = runner->options;
    json_t *layers = json_array();
    json_t *cells = json_array();
    for (size_t i = 0; i < runner->tap_count; i++) {
        json_array_append_new(layers, json_string(runner->taps[i].layer));
        json_array_append_new(cells, json_boolean(runner->taps[i].of_cells));
    }

    json_t *request =
        json_pack("{s:s, s:s?, s:o, s:s?, s:s?, s:b, s:b}", "network", runner->network, "weights",
                  runner->weights, "layers", layers, "pool", options->pooling, "device", options->device,
                  "trained", !options->untrained, "half", options->half);
    json_object_set_new(request, "text", reads_text(runner));
    json_object_set_new(request, "joint", json_boolean(runner->joint));
    json_object_set_new(request, "cells", cells);

    put_count(request, "seed", options->seed);
    put_count(request, "size", options->size);
    put_count(request, "batch", options->batch);
    put_count(request, "items", runner->feed ? runner->feed->count : 0);
    put_count(request, "threads", runner->pool ? ds_pool_threads(runner->pool) : 1);
    return request;
}

/* Returns the network's description, which the caller releases. */
static json_t *load(ds_runner *runner, ds_error *err)
{
    runner->python = (ds_python){
        .progress = runner->progress,
        .activity = "loading (the first time, downloading)",
    };

    json_t *request = write_request(runner);
    bool started = ds_python_start(&runner->python, runner->options->program, request, err);
    json_decref(request);
    if (!started)
        return NULL;

    return ds_python_message(&runner->python, err);
}

static bool describe_tap(ds_runner *runner, size_t index, const json_t *network, ds_error *err)
{
    ds_tap *tap = &runner->taps[index];
    tap->columns = (size_t)json_integer_value(json_array_get(json_object_get(network, "columns"), index));
    tap->cells = (size_t)json_integer_value(json_array_get(json_object_get(network, "cells"), index));
    if (!tap->columns || tap->columns > DS_ARRAY_COLUMN_LIMIT)
        return ds_fail(err, "layer %s gives %s values for each item, and the limit is %s; use --pool mean",
                       tap->layer, ds_count_text(tap->columns).text,
                       ds_count_text(DS_ARRAY_COLUMN_LIMIT).text);

    json_t *metadata = json_array_get(json_object_get(network, "metadata"), index);
    for (void *at = json_object_iter(metadata); at; at = json_object_iter_next(metadata, at)) {
        const char *column = json_object_iter_key(at);
        const char *value = json_string_value(json_object_iter_value(at));
        if (value && !ds_model_set_metadata(&tap->described, column, value, &runner->arena, err))
            return false;
    }
    return true;
}

bool ds_runner_start(ds_runner *runner, ds_error *err)
{
    json_t *network = load(runner, err);
    if (!network)
        return false;

    const char *device = json_string_value(json_object_get(network, "device"));
    runner->python.activity = ds_format(&runner->arena, "on %s", device ? device : "?");

    bool ok = true;
    for (size_t i = 0; ok && i < runner->tap_count; i++)
        ok = describe_tap(runner, i, network, err);

    json_decref(network);
    return ok;
}

void ds_runner_stop(ds_runner *runner)
{
    ds_python_stop(&runner->python);
    ds_arena_free(&runner->arena);
}

static bool send_picture(void *python, const ds_picture *picture, ds_error *err)
{
    uint32_t sides[] = {(uint32_t)picture->width, (uint32_t)picture->height};
    if (!ds_python_send(python, sides, sizeof sides, err))
        return false;
    return ds_python_send(python, picture->pixels, picture->width * picture->height * sizeof(ds_pixel), err);
}

static bool send_text(ds_python *python, const char *text, ds_error *err)
{
    uint32_t length = (uint32_t)strlen(text);
    if (!ds_python_send(python, &length, sizeof length, err))
        return false;
    return ds_python_send(python, text, length, err);
}

static bool send_items(ds_runner *runner, size_t first, size_t end, ds_error *err)
{
    ds_feed *feed = runner->feed;
    if (!feed->texts)
        return ds_feed_read(feed, first, end - first, 0, runner->pool, send_picture, &runner->python,
                            runner->progress, err);

    for (size_t item = first; item < end; item++)
        if (!send_text(&runner->python, feed->texts[item], err))
            return false;
    return true;
}

typedef struct {
    float *row; /* room for the widest */
    ds_row_taker *take;
    void *context;
} receiver;

static bool receive_row(ds_runner *runner, size_t index, size_t item, const receiver *to, ds_error *err)
{
    const ds_tap *tap = &runner->taps[index];
    if (!ds_python_receive(&runner->python, to->row, tap->columns * sizeof *to->row, err))
        return false;

    for (size_t i = 0; i < tap->columns; i++)
        if (!isfinite(to->row[i]))
            return ds_fail(err, "layer %s gives NaN or an infinite value for %s", tap->layer,
                           runner->feed->names[item]);

    return to->take(to->context, index, to->row, err);
}

static bool receive_batch(ds_runner *runner, size_t first, size_t end, const receiver *to, ds_error *err)
{
    json_t *message = ds_python_message(&runner->python, err);
    if (!message)
        return false;
    json_decref(message);

    for (size_t tap = 0; tap < runner->tap_count; tap++)
        for (size_t item = first; item < end; item++)
            if (!receive_row(runner, tap, item, to, err))
                return false;
    return true;
}

bool ds_runner_run(ds_runner *runner, ds_row_taker *take, void *context, ds_error *err)
{
    size_t widest = 0;
    for (size_t i = 0; i < runner->tap_count; i++)
        widest = DS_MAX(widest, runner->taps[i].columns);

    receiver to = {ds_new(&runner->arena, float, widest, err), take, context};
    if (!to.row)
        return false;

    size_t count = runner->feed->count, batch = runner->options->batch;
    size_t sent = 0;
    for (size_t first = 0; first < count; first += batch) {
        /* One batch ahead, so that Python preprocesses it while the network runs. */
        size_t ahead = DS_MIN(first + 2 * batch, count);
        if (!send_items(runner, sent, ahead, err))
            return false;
        sent = ahead;

        size_t end = DS_MIN(first + batch, count);
        if (!receive_batch(runner, first, end, &to, err))
            return false;
        runner->python.fraction = (double)end / (double)count;
    }
    return true;
}

typedef struct {
    float *next;
    size_t columns;
} collection;

static bool collect_row(void *context, size_t tap, const float *row, ds_error *err)
{
    (void)tap, (void)err;
    collection *rows = context;
    memcpy(rows->next, row, rows->columns * sizeof *row);
    rows->next += rows->columns;
    return true;
}

float *ds_runner_collect(ds_runner *runner, ds_arena *arena, ds_error *err)
{
    size_t columns = runner->taps->columns;
    float *rows = ds_arena_alloc(arena, runner->feed->count, columns * sizeof *rows, err);
    if (!rows || !ds_runner_run(runner, collect_row, &(collection){rows, columns}, err))
        return NULL;
    return rows;
}

static void add_layer(ds_table *table, const json_t *cells)
{
    enum { NAME, TYPE, SHAPE, DEPTH };

    ds_table_add_row(table);
    ds_table_put_text(table, json_string_value(json_array_get(cells, NAME)));
    ds_table_put_text(table, json_string_value(json_array_get(cells, TYPE)));
    ds_table_put_text(table, json_string_value(json_array_get(cells, SHAPE)));
    ds_table_put_number(table, json_number_value(json_array_get(cells, DEPTH)));
}

ds_table *ds_runner_list_layers(ds_runner *runner, ds_arena *arena, ds_error *err)
{
    static const ds_column COLUMNS[] = {
        {"layer", "its name, for --layer", DS_COLUMN_TEXT, 0},
        {"type", "the module's class", DS_COLUMN_TEXT, 0},
        {"shape", "its output for a square picture or a short text, before pooling", DS_COLUMN_TEXT, 0},
        {"depth", "the share of the parameters that has been used by then", DS_COLUMN_NUMBER, 3},
    };
    ds_table *table = ds_table_new(arena, COLUMNS, DS_COUNT(COLUMNS), err);
    if (!table)
        return NULL;

    json_t *network = load(runner, err);
    if (!network)
        return NULL;

    const json_t *layers = json_object_get(network, "layers");
    for (size_t row = 0; row < json_array_size(layers); row++)
        add_layer(table, json_array_get(layers, row));
    json_decref(network);

    return ds_table_check(table, err) ? table : NULL;
}

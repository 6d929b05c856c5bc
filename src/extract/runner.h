/* Runs one network over a feed, and hands back its rows. It knows nothing of where they go. */
#ifndef DIMSCOPE_EXTRACT_RUNNER_H
#define DIMSCOPE_EXTRACT_RUNNER_H

#include "extract/feed.h"
#include "extract/python.h"

/* Where rows are taken from. The caller sets the first two fields, and starting fills in the rest. */
typedef struct {
    const char *layer;
    bool of_cells; /* in place of the pooled row: the region that is seen, then `cells` rows; see cells.py */
    size_t columns, cells;
    ds_model_record described; /* only its metadata */
} ds_tap;

/* Set the fields before `python`, and leave the others 0. */
typedef struct {
    const ds_extract_request *options; /* its networks, layers, weights and destination do not count */
    const char *network;
    const char *weights; /* NULL, or a checkpoint */
    bool joint;          /* the output is in the space that an image-text model's two towers share */
    size_t tap_count;
    ds_tap *taps;
    ds_feed *feed;
    ds_pool *pool;
    const ds_progress *progress;

    ds_python python;
    ds_arena arena;
} ds_runner;

/* A row is finite, and valid until the call returns. Each tap's rows come in order. */
typedef bool ds_row_taker(void *context, size_t tap, const float *row, ds_error *err);

/* Loads the network, and describes the taps until the runner is stopped. */
bool ds_runner_start(ds_runner *runner, ds_error *err);
/* Once, over the whole feed. */
bool ds_runner_run(ds_runner *runner, ds_row_taker *take, void *context, ds_error *err);
/* The same for a runner with one tap: all of its rows, in `arena`. */
float *ds_runner_collect(ds_runner *runner, ds_arena *arena, ds_error *err);
/* In place of starting and running, for a runner without taps, feed or pool: see ds_extract_layers. */
ds_table *ds_runner_list_layers(ds_runner *runner, ds_arena *arena, ds_error *err);
/* Also after a failure. */
void ds_runner_stop(ds_runner *runner);

#endif

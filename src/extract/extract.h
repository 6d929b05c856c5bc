/* From pictures or texts to features: networks, run by share/extract in Python, and `pixels`. Worker only. */
#ifndef DIMSCOPE_EXTRACT_EXTRACT_H
#define DIMSCOPE_EXTRACT_EXTRACT_H

#include "dimscope/base/pool.h"
#include "import/metadata.h"
#include "store/images.h"
#include "table/table.h"

#define DS_PIXELS_NETWORK "pixels"
#define DS_DEFAULT_LAYER "penultimate"

enum { DS_DEFAULT_BATCH = 16, DS_LARGEST_BATCH = 4096, DS_LARGEST_SIZE = 2048 };

typedef struct {
    size_t network_count;        /* 0: all models that lack the rows of appended images get them */
    const char *const *networks; /* hub names, folders or DS_PIXELS_NETWORK */
    size_t layer_count;          /* at least 1 */
    const char *const *layers;
    const char *name;      /* NULL, or what to call the one network */
    const char *continued; /* NULL, or the whole name of the one model, which lacks rows */
    const char *pooling;   /* NULL, "mean", "first" or "flatten" */
    size_t size;           /* 0 for each network's own preprocessing, or the side to squash pictures to */
    bool untrained, half;
    size_t seed;
    size_t weight_count;        /* of checkpoints, which are steps of the one network */
    const char *const *weights; /* FILE or FILE:KEY */
    const char *text;           /* NULL, or a label column to read in place of the pictures */

    const char *images; /* a folder or zip, which needs `output`; NULL for the store's pictures */
    const char *root;   /* NULL, or where the store's pictures have moved to */
    const char *output; /* a folder; NULL for the store */
    bool replace, outside;
    bool cells; /* also make what heat maps need */

    const char *program; /* the folder share/extract */
    const char *device;  /* NULL for a GPU if there is one */
    size_t batch;
} ds_extract_request;

/* For a request's `program`: that of this installation. */
const char *ds_extract_program(ds_arena *arena);

/* Whether a word is FILE or FILE:KEY, of a file that exists. */
bool ds_names_checkpoint(const char *word);

/* Fails with DS_USAGE if parts of the request do not go together. The next two check this too. */
bool ds_extract_check_usage(const ds_extract_request *request, ds_error *err);
/* Finds, at once, whatever is wrong short of loading a network. `store` may be NULL with `images`. */
bool ds_extract_check(ds_store *store, const ds_extract_request *request, ds_error *err);
/* Each network's models are kept as soon as it ends. Those that were made already are skipped. */
bool ds_extract(ds_store *store, const ds_extract_request *request, ds_pool *pool,
                const ds_progress *progress, ds_error *err);
/* Of the first network: layer, type, shape and depth. */
ds_table *ds_extract_layers(const ds_extract_request *request, ds_arena *arena, const ds_progress *progress,
                            ds_error *err);

#endif

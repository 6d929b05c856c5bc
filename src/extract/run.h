/* One pass over the pictures, which fills in the metadata, columns and rows of a network's products. */
#ifndef DIMSCOPE_EXTRACT_RUN_H
#define DIMSCOPE_EXTRACT_RUN_H

#include "extract/target.h"

typedef struct {
    const char *network; /* as the user gave it */
    size_t count;
    ds_product *products;
} ds_pass;

typedef bool ds_pass_runner(const ds_pass *pass, const ds_target *target, ds_feed *feed, ds_pool *pool,
                            const ds_progress *progress, ds_error *err);

ds_pass_runner ds_run_pixels, ds_run_network;

#endif

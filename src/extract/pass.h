/* One pass over the feed, which fills in the metadata, columns and rows of a network's products. */
#ifndef DIMSCOPE_EXTRACT_PASS_H
#define DIMSCOPE_EXTRACT_PASS_H

#include "extract/target.h"

typedef struct {
    const char *network; /* a name, or a folder's absolute path */
    const char *weights; /* NULL, or a checkpoint's absolute path, with any :KEY */
    size_t kept_rows;    /* that its products have already */
    size_t count;
    ds_product *products;
} ds_pass;

bool ds_pass_is_pixels(const ds_pass *pass);

bool ds_run_pixels(const ds_pass *pass, ds_target *target, ds_pool *pool, const ds_progress *progress,
                   ds_error *err);
/* The same rows for any feed, in `arena`. */
float *ds_pixels_collect(ds_feed *feed, const ds_extract_request *request, ds_pool *pool,
                         const ds_progress *progress, size_t *columns, ds_arena *arena, ds_error *err);
bool ds_run_network(const ds_pass *pass, ds_target *target, ds_pool *pool, const ds_progress *progress,
                    ds_error *err);

#endif

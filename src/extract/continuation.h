/* Extracting only the rows that were appended since a model was made. */
#ifndef DIMSCOPE_EXTRACT_CONTINUATION_H
#define DIMSCOPE_EXTRACT_CONTINUATION_H

#include "extract/pass.h"

/* A view of the feed from the pass's first new row on; it needs no closing. For a network it starts one row
 * earlier if that can be read, to see whether the network is still the same. */
bool ds_continuation_feed(const ds_feed *whole, const ds_pass *pass, ds_feed *tail, ds_arena *arena,
                          ds_error *err);
/* After the pass over such a tail, of a set of `images`: fails unless that row came out as it is stored. */
bool ds_continuation_check(const ds_target *target, const ds_product *product, size_t images, ds_error *err);

/* A request for each model that `extract` made and that lacks rows, in `arena`. Each has the places and
 * resources of `given`. Fails if there is none. */
ds_extract_request *ds_continuation_requests(ds_store *store, const ds_extract_request *given,
                                             ds_arena *arena, size_t *count, ds_error *err);

#endif

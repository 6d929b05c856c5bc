/* Whether unnamed rows are in natural order, or in byte order, where the store's is another.
 *
 * A sample of a model's rows gives similarities. A witness, which is the categories or another model, says
 * what they should be if those rows are the images that each order makes them. The partial correlation with
 * each of two orders, given the other, then counts only what the orders disagree about. */
#ifndef DIMSCOPE_IMPORT_ARRAYS_ORDER_CHECK_H
#define DIMSCOPE_IMPORT_ARRAYS_ORDER_CHECK_H

#include "import/arrays/pairing.h"

typedef struct ds_order_check ds_order_check;

/* In the arena. If those two orders are the same, the calls below cost nothing. */
ds_order_check *ds_order_check_new(const ds_images_record *images, ds_arena *arena, ds_error *err);

/* For each model of an import: offer the row of every image, and then add the model. */
void ds_order_check_offer(ds_order_check *check, size_t image, const double *values, size_t columns);
bool ds_order_check_add(ds_order_check *check, const char *model, bool order_is_assumed, ds_error *err);

/* Fails, naming a model whose order was assumed, if the witnesses clearly favour another. */
bool ds_order_check_judge(ds_order_check *check, ds_store *store, ds_error *err);

#endif

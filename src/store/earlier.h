/* Features and embeddings that cover only the first rows of the main set, since images were appended. They
 * are kept under types of their own, so that nothing takes them for those of the whole study. */
#ifndef DIMSCOPE_STORE_EARLIER_H
#define DIMSCOPE_STORE_EARLIER_H

#include "store/fit.h"
#include "store/model.h"

/* Of a ds_features_record, under the key that it had. */
extern const ds_record_type ds_earlier_features_type;
/* Of a ds_fit_record, under ds_earlier_fit_key. Of its blobs it keeps W and, if it
 * was imported, the other seeds. */
extern const ds_record_type ds_earlier_fit_type;

/* An imported one has a place of its own, since no refit can make up for it. */
ds_key ds_earlier_fit_key(uint64_t model, uint64_t rank, bool imported);
/* The fit as it is to be put under that type. */
ds_fit_record ds_fit_as_earlier(const ds_fit_record *fit);

/* *features is in `arena`, or NULL unless the model waits for the rows of appended images. */
bool ds_earlier_features_get(ds_store *store, uint64_t model, ds_arena *arena, ds_features_record **features,
                             ds_error *err);
/* Puts features of the whole set, in the place of any earlier ones. */
bool ds_features_put(ds_store *store, const ds_features_record *features, ds_error *err);
/* *fit is in `arena`, or NULL: the latest that the model had at that rank. */
bool ds_earlier_fit_get(ds_store *store, uint64_t model, uint64_t rank, ds_arena *arena, ds_fit_record **fit,
                        ds_error *err);
/* For the transaction that publishes `fit`: deletes the earlier ones whose place it takes. */
bool ds_earlier_fits_retire(ds_store *store, const ds_fit_record *fit, ds_error *err);

#endif

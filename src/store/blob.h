/* Big values. A blob is written in short transactions and is invisible until a record that refers to it is
 * put; it is freed with the last such record. One that is never published is swept, and needs no clean-up. */
#ifndef DIMSCOPE_STORE_BLOB_H
#define DIMSCOPE_STORE_BLOB_H

#include <stddef.h>

#include "store/store.h"

/* All zero: no blob. Several records may share one. */
typedef struct {
    uint64_t id, size;
    uint64_t hash; /* of the content alone */
} ds_blob;

typedef struct ds_blob_writer ds_blob_writer;

/* Writers are used outside any transaction; several may be open at once. */
ds_blob_writer *ds_blob_begin(ds_store *store, ds_error *err);
bool ds_blob_append(ds_blob_writer *writer, const void *bytes, size_t size, ds_error *err);
/* Appends a range of a blob of any store. */
bool ds_blob_append_from(ds_blob_writer *writer, ds_store *store, const ds_blob *blob, uint64_t offset,
                         uint64_t size, ds_error *err);
/* Frees the writer (which may be NULL). With `ok`, completes *blob; without, leaves err alone and fails. */
bool ds_blob_end(ds_blob_writer *writer, bool ok, ds_blob *blob, ds_error *err);

/* A whole blob at once. This one may also be called inside a write transaction, for small values. */
bool ds_blob_write(ds_store *store, const void *bytes, size_t size, ds_blob *blob, ds_error *err);

/* The hash that a blob of these bytes would have. */
uint64_t ds_blob_hash_of(const void *bytes, size_t size);

/* Costs in proportion to the range, rounded out to 64 KiB. Fails if the blob has since been freed. */
bool ds_blob_read(ds_store *store, const ds_blob *blob, uint64_t offset, size_t size, void *out,
                  ds_error *err);
/* One column of a blob that is rows of `width` floats. Only its own bytes are touched, so it is checked
 * against `hash`, its ds_hash_bytes from 0, in place of the blob's checksums. */
bool ds_blob_read_column(ds_store *store, const ds_blob *blob, size_t rows, size_t width, size_t column,
                         uint64_t hash, float *out, ds_error *err);

#endif

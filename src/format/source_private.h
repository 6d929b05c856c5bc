/* Further kinds of source, for trees and arrays. */
#ifndef DIMSCOPE_FORMAT_SOURCE_PRIVATE_H
#define DIMSCOPE_FORMAT_SOURCE_PRIVATE_H

#include <zip.h>

#include "format/source.h"

/* The archive must outlive the source. */
ds_source *ds_source_of_member(const char *name, zip_t *archive, uint64_t index, ds_error *err);
/* The source must outlive the archive. */
zip_t *ds_source_open_zip(ds_source *source, ds_error *err);

/* Makes any range of the bytes, but cheaply only in rising order. */
typedef bool ds_producer(void *context, uint64_t offset, void *out, size_t size, ds_error *err);
ds_source *ds_source_of_producer(const char *name, uint64_t size, ds_producer *produce, void *context,
                                 ds_error *err);
/* Whether going backwards would cost a temporary copy. */
bool ds_source_is_stream(const ds_source *source);

/* An empty temporary file, which grows by ds_source_append. */
ds_source *ds_source_temporary(const char *name, ds_error *err);
bool ds_source_append(ds_source *source, const void *bytes, size_t size, ds_error *err);

#endif

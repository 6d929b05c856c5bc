/* What sources and trees know of each other. */
#ifndef DIMSCOPE_FORMAT_SOURCE_PRIVATE_H
#define DIMSCOPE_FORMAT_SOURCE_PRIVATE_H

#include <zip.h>

#include "dimscope/format/source.h"

/* The archive must outlive the source. */
ds_source *ds_source_of_member(const char *name, zip_t *archive, uint64_t index, ds_error *err);
/* The source must outlive the archive. */
zip_t *ds_source_open_zip(ds_source *source, ds_error *err);

#endif

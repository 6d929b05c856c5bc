/* How a member with any axes, in any order, is seen as rows and columns. */
#ifndef DIMSCOPE_FORMAT_ARRAY_VIEW_H
#define DIMSCOPE_FORMAT_ARRAY_VIEW_H

#include "format/array/container.h"

typedef struct {
    size_t length, stride; /* the latter in elements of the file */
} ds_array_axis;

typedef struct {
    size_t rows, columns, repeats;
    ds_dtype type;
    bool transposed;

    ds_layout layout;
    size_t inner, outer; /* the file is `outer` runs of rows × `inner` elements */
    size_t kept_count, pooled_count;
    ds_array_axis kept[DS_AXIS_LIMIT], pooled[DS_AXIS_LIMIT]; /* the columns, and what is pooled into each */
    ds_pooling pooling;                                       /* unset if there is nothing to choose */
    bool tokens;
} ds_view;

/* With `one_row`, the whole member is a single image's. A message starts with a verb: put a name before it.
 */
bool ds_view_plan(const ds_container *container, const ds_array_member *member, bool one_row, ds_view *view,
                  ds_error *err);
/* "float16, 1,188×197×768, mean over 197 tokens". */
void ds_view_describe(ds_buffer *out, const ds_view *view);
/* `source` holds the elements from `offset` on. */
bool ds_view_read(const ds_view *view, ds_source *source, uint64_t offset, size_t first, size_t count,
                  void *out, ds_error *err);

#endif

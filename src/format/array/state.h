/* An open array: a run of parts, each some rows of one member of one file. */
#ifndef DIMSCOPE_FORMAT_ARRAY_STATE_H
#define DIMSCOPE_FORMAT_ARRAY_STATE_H

#include "format/array/view.h"

typedef struct {
    size_t file;                   /* in the tree, for a folder's parts */
    const ds_array_member *member; /* otherwise */
    size_t first, rows;
} ds_part_of_array;

struct ds_array_state {
    ds_arena arena;
    ds_array_options options;
    bool one_row; /* each part is one image's */
    ds_tree *tree;
    ds_part_of_array *parts;
    size_t part_count;

    const ds_part_of_array *current; /* NULL, or the part that the next three are for */
    ds_container *container;
    const ds_array_member *member;
    ds_view view;

    bool sequential; /* rows are cheap only in rising order, and so are read in blocks */
    char *block;
    size_t block_rows, block_first, block_end;
    ds_source *copy; /* of all the rows, once that order has been broken */
};

/* Makes a part the current one. Once array->columns is set, the part must agree with it. */
bool ds_array_enter(ds_array *array, const ds_part_of_array *part, ds_error *err);
/* Sets the parts and the row names. */
bool ds_array_list_folder(ds_array *array, const char *path, ds_error *err);
/* Names for parts that are each one image's: `stems` as they are, and less each prefix that they share. */
bool ds_array_stem_names(const ds_names *stems, ds_arena *arena, ds_row_names **names, size_t *count,
                         ds_error *err);

#endif

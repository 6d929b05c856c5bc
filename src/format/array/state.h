/* An open array: a run of parts, each some rows of one member of one file. */
#ifndef DIMSCOPE_FORMAT_ARRAY_STATE_H
#define DIMSCOPE_FORMAT_ARRAY_STATE_H

#include "format/array/view.h"

typedef struct {
    size_t file;                   /* in the tree, for a folder's parts */
    const ds_array_member *member; /* otherwise */
    size_t first, rows;            /* the latter is 0 until it is known */
} ds_array_part;

struct ds_array_state {
    ds_arena arena;
    ds_array_options options;
    bool part_per_row;
    ds_tree *tree;
    ds_array_part *parts;
    size_t part_count;

    const ds_array_part *current; /* NULL, or the part that the next three are for */
    ds_container *container;
    const ds_array_member *member;
    ds_view view;

    bool sequential; /* rows are cheap only in rising order, and so are read in blocks */
    char *block;
    size_t block_rows, block_first, block_end;
    ds_source *copy; /* of all the rows, once that order has been broken */
};

/* Makes a part the current one. Once array->columns is set, the part must agree with it. */
bool ds_array_enter(ds_array *array, const ds_array_part *part, ds_error *err);

/* Each sets the parts and the lists of the rows. */
bool ds_array_list_folder(ds_array *array, const char *path, ds_error *err);
bool ds_array_list_shards(ds_array *array, const ds_array_files *files, ds_error *err);

/* The lists with an entry for each row of the current part. They do not depend on its container. */
bool ds_array_find_row_lists(ds_array *array, ds_array_lists *lists, ds_error *err);
/* The names of parts that are each one image's: `stems` as they are, and less each prefix that they share. */
bool ds_array_part_names(const ds_names *stems, ds_arena *arena, ds_array_lists *lists, ds_error *err);

#endif

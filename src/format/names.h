/* Lists of names, and joining them to images.
 *
 * A name fits an image when the two paths end alike, with or without a picture's extension and with
 * either kind of slash: "a", "a.JPG" and "C:\data\cat\a.jpg" all fit "cat/a.jpg". The longest fit wins.
 * Accents may be composed or apart. */
#ifndef DIMSCOPE_FORMAT_NAMES_H
#define DIMSCOPE_FORMAT_NAMES_H

#include "format/source.h"

enum { DS_NAME_LIMIT = 4096, DS_NAME_COUNT_LIMIT = 10000000 };

typedef struct {
    const char *const *items;
    size_t count;
    const char *origin; /* for messages: "rows.txt" */
} ds_names;

/* The likeliest reading of a list in any form: see row_list.h. With images to go by, use ds_list_read. */
bool ds_names_read(const char *path, ds_arena *arena, ds_names *names, ds_error *err);
bool ds_names_load(ds_source *source, ds_arena *arena, ds_names *names, ds_error *err);

/* Whether it ends in a picture's extension. */
bool ds_name_is_picture(const char *name);

typedef struct ds_name_index ds_name_index;

/* `images` are paths such as "category/filename". They must outlive the index, which is in the arena. */
ds_name_index *ds_name_index_new(const char *const *images, size_t count, ds_arena *arena, ds_error *err);

/* For names that may repeat, as in a table of trials. *image is DS_NONE if none fits. Fails, naming two
 * of them, if several fit equally. */
bool ds_name_find(const ds_name_index *index, const char *name, size_t *image, ds_error *err);

/* The same for each name of a list, in the arena. If none fits with its folders, bare file names are tried.
 */
size_t *ds_names_find(const ds_name_index *index, const ds_names *names, ds_arena *arena, ds_error *err);

typedef struct {
    size_t *image_of_row; /* DS_NONE for a row that names no image */
    size_t *row_of_image; /* DS_NONE for an image that no row names */
    size_t paired;
} ds_join;

/* How many different images the names fit, doubled or not; an ambiguous name counts for one. */
bool ds_names_coverage(const ds_name_index *index, const ds_names *names, size_t *covered, ds_error *err);

/* Pairs names and images one to one, in the arena. Fails on a name that is doubled or ambiguous. If no name
 * fits with its folders, the bare file names are tried. */
bool ds_names_join(const ds_name_index *index, const ds_names *names, ds_arena *arena, ds_join *join,
                   ds_error *err);
/* Fails, naming the first, unless every image has a row. */
bool ds_join_require_all(const ds_name_index *index, const ds_names *names, const ds_join *join,
                         ds_error *err);

#endif

/* A matrix in any of the forms that users bring, read a few rows at a time. Worker only: it links HDF5. */
#ifndef DIMSCOPE_FORMAT_ARRAY_H
#define DIMSCOPE_FORMAT_ARRAY_H

#include "format/dtype.h"
#include "format/names.h"
#include "format/source.h"

enum {
    DS_ARRAY_ROW_LIMIT = 10000000,
    DS_ARRAY_COLUMN_LIMIT = 1 << 24, /* values in one row, before pooling */
};

/* What becomes of the further axes of N×T×D tokens or N×C×H×W maps. */
typedef enum { DS_POOL_UNSET, DS_POOL_MEAN, DS_POOL_FIRST, DS_POOL_FLATTEN } ds_pooling;

/* {0} takes a plain matrix, or the only one in a container. */
typedef struct {
    const char *variable; /* NULL, or which of a container's arrays */
    size_t rows; /* 0, or how many are expected: chooses among a container's arrays, checks nothing */
    ds_pooling pooling;
    bool transpose;
} ds_array_options;

/* How far a file's own list can be trusted to name the rows. */
typedef enum {
    DS_NAMES_GIVEN,  /* a column of names, or one member per row */
    DS_NAMES_NEARBY, /* strings, as many as rows, in the same container */
    DS_NAMES_INDEX,  /* the numbers from 0 or 1, in order */
} ds_names_trust;

typedef struct {
    ds_names names;
    ds_names_trust trust;
} ds_row_names;

/* Read-only for callers; all of it lives until ds_array_close. */
typedef struct {
    const char *name;        /* for messages: "features.h5:pool5" */
    const char *description; /* "NumPy, float16, 1,188×197×768, mean over 197 tokens" */
    const char *caution;     /* NULL, or what else the file holds that could not be read */
    size_t rows, columns;
    ds_dtype type;
    const ds_row_names *row_names; /* the file's own candidates, if any */
    size_t row_names_count;
    const ds_names *column_names; /* NULL, or a text file's header */
    struct ds_array_state *state;
} ds_array;

/* `path` is FILE or FILE:VARIABLE; or a folder of shards, or of one file per image. */
ds_array *ds_array_open(const char *path, const ds_array_options *options, ds_error *err);
/* Takes the source, even on failure. */
ds_array *ds_array_of_source(ds_source *source, const ds_array_options *options, ds_error *err);
/* Takes NULL. */
void ds_array_close(ds_array *array);

/* Rows first..first+count-1, row-major, in the array's type. Any order works; rising order is cheapest. */
bool ds_array_read(ds_array *array, size_t first, size_t count, void *out, ds_error *err);
/* For one who may have left rows unread: a zip member's checksum is compared only at its end. */
bool ds_array_verify(ds_array *array, ds_error *err);
/* All rows, converted, in the arena. */
double *ds_array_load(ds_array *array, ds_arena *arena, ds_error *err);

/* FILE:VARIABLE as its parts, in the arena. *variable is NULL for the path of something that exists. */
bool ds_array_split_path(const char *text, ds_arena *arena, const char **path, const char **variable,
                         ds_error *err);

/* The list of images that thingsvision writes beside its features. */
#define DS_THINGSVISION_LIST "file_names.txt"

/* By its name alone: whether a file in a folder is meant as an array. Tables and lists end as text arrays do.
 */
typedef enum { DS_NOT_ARRAY, DS_MAYBE_TEXT_ARRAY, DS_BINARY_ARRAY } ds_array_likelihood;
ds_array_likelihood ds_array_file_likelihood(const char *path);
/* The indexes of a tree's binary arrays or, if it has none, of its text arrays; in the arena. */
size_t *ds_array_files(const ds_tree *tree, bool nested, ds_arena *arena, size_t *count, ds_error *err);
/* Whether they are features_0-96.npy, features_96-192.npy and so on. */
bool ds_array_files_are_shards(const ds_tree *tree, const size_t *files, size_t count);
/* The ways in which they (at least one) could each name an image, in the arena: by their paths less the
 * extension, and less each prefix such as "RN50_" that they share. */
bool ds_array_files_names(const ds_tree *tree, const size_t *files, size_t count, ds_arena *arena,
                          ds_row_names **names, size_t *names_count, ds_error *err);

#endif

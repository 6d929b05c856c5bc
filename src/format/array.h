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

/* What the numbers are meant to be, which settles what further axes and blank cells can mean. */
typedef enum {
    DS_FOR_FEATURES,
    DS_FOR_RESPONSES, /* repeats are kept apart */
    DS_FOR_SQUARES,   /* see format/array/squares.h */
} ds_array_purpose;

/* {0} takes a plain matrix, or the only one in a container. */
typedef struct {
    const char *variable; /* NULL, or which of a container's arrays */
    size_t rows;          /* 0, or how many are expected: helps to choose an array and an axis */
    ds_pooling pooling;
    bool transpose;
    const char *axes;   /* NULL, or what each axis is: "images,repeats,sites,mean" */
    const char *values; /* NULL, or which columns of a table hold them: "f0:f7", or "all" */
    ds_array_purpose purpose;
} ds_array_options;

typedef enum {
    DS_LIST_OF_TEXTS,
    DS_LIST_OF_NUMBERS, /* whole ones, spelled out */
    DS_LIST_OF_PARTS,   /* a way to spell the names of the files or members that are each one row */
    DS_LIST_UNREADABLE, /* it may hold texts, but has no items here */
} ds_list_kind;

/* Something in the array's file that has an entry for each row, or for each column. */
typedef struct {
    ds_list_kind kind;
    const char *title; /* its heading, or the last part of its name */
    ds_names names;
    const char *owner; /* NULL, or another array of the file, which it seems to belong to */
} ds_array_list;

typedef struct {
    ds_array_list *items;
    size_t count;
} ds_array_lists;

/* Read-only for callers; all of it lives until ds_array_close. */
typedef struct {
    const char *name;        /* for messages: "features.h5:pool5" */
    const char *description; /* "NumPy, float16, 1,188×197×768, mean over 197 tokens" */
    const char *column_use;  /* NULL, or which columns of a table are the values, and which were left */
    size_t rows, columns;
    size_t repeats; /* a row is this many runs of columns / repeats sites; 1 but for responses */
    ds_dtype type;
    bool transposed;
    ds_array_lists row_lists;
    const ds_names *column_names; /* NULL, or a table's headings */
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
/* The same, converted. */
bool ds_array_read_doubles(ds_array *array, size_t first, size_t count, double *out, ds_error *err);
/* All rows, converted, in the arena. */
double *ds_array_load(ds_array *array, ds_arena *arena, ds_error *err);
/* For one who may have left rows unread: a zip member's checksum is compared only at its end. */
bool ds_array_verify(ds_array *array, ds_error *err);

/* The lists of that length among the other members of the array's file. */
bool ds_array_find_lists(ds_array *array, size_t length, ds_array_lists *lists, ds_error *err);
/* Those with an entry for each column or, with repeats, for each site. */
bool ds_array_find_column_lists(ds_array *array, ds_array_lists *lists, ds_error *err);
/* Of numbers or of texts, as the names are. Nothing is copied. */
ds_array_list ds_array_list_of_names(const char *title, const ds_names *names);
/* Whether a list only counts its entries, from 0 or 1: "0", "1", "2", or R's "V1", "V2". */
bool ds_array_list_counts(const ds_array_list *list);
/* A list of texts or whole numbers that is kept as an array: FILE, or FILE:VARIABLE. In the arena. */
bool ds_array_names_read(const char *path, ds_arena *arena, ds_names *names, ds_error *err);

typedef struct {
    const char *file;     /* or folder */
    const char *variable; /* NULL for the path of something that exists */
} ds_array_path;

/* FILE:VARIABLE as its parts, in the arena. */
ds_array_path ds_array_split(const char *text, ds_arena *arena);

/* The list of images that thingsvision writes beside its features. */
#define DS_THINGSVISION_LIST "file_names.txt"

/* By its name alone: whether a file in a folder is meant as an array. Tables and lists end as text arrays do.
 */
typedef enum { DS_NOT_ARRAY, DS_MAYBE_TEXT_ARRAY, DS_BINARY_ARRAY } ds_array_likelihood;
ds_array_likelihood ds_array_file_likelihood(const char *path);

/* Some of the files of a tree. */
typedef struct {
    ds_tree *tree;
    size_t *indexes; /* in natural order of their paths */
    size_t count;
} ds_array_files;

/* A tree's binary arrays or, if it has none, its text arrays; in the arena. */
bool ds_array_files_find(ds_tree *tree, bool nested, ds_arena *arena, ds_array_files *files, ds_error *err);
/* Whether they are features_0-96.npy, features_96-192.npy and so on, or are numbered and each hold only some
 * of the expected rows. */
bool ds_array_files_are_shards(const ds_array_files *files, const ds_array_options *options);
/* The ways in which they (at least one) could each name an image, in the arena: by their paths less the
 * extension, and less each prefix such as "RN50_" that they share. */
bool ds_array_files_names(const ds_array_files *files, ds_arena *arena, ds_array_lists *lists, ds_error *err);

#endif

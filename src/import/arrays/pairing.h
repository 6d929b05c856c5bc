/* Which row of an array belongs to which image: by name wherever there are names, else by position. */
#ifndef DIMSCOPE_IMPORT_ARRAYS_PAIRING_H
#define DIMSCOPE_IMPORT_ARRAYS_PAIRING_H

#include "import/arrays/features.h"

typedef struct {
    const ds_images_record *images;
    const char **paths; /* per image: "category/filename" */
    ds_name_index *index;
    const ds_progress *progress;

    ds_names list; /* the user's row list; count is 0 without one */
    ds_row_order order;
    bool in_order; /* the rows are known to be in the set's order */
    bool partial;  /* if rows are named, an image may be without one */
    bool warned_of_order;
} ds_pairer;

/* `images` NULL is the store's main set, which must not be empty; `list` is NULL or a path. In `arena`. */
bool ds_pairer_start(ds_store *store, const ds_images_record *images, const char *list, ds_arena *arena,
                     const ds_progress *progress, ds_pairer *pairer, ds_error *err);
/* The same, with all that a request says about its rows. */
bool ds_pairer_for_import(ds_store *store, const ds_array_import *import, ds_arena *arena,
                          const ds_progress *progress, ds_pairer *pairer, ds_error *err);
/* For the transaction that publishes: fails if the set's rows are no longer those that were paired. */
bool ds_pairer_require_same_images(const ds_pairer *pairer, ds_store *store, ds_error *err);

/* The path of the file_names.txt that goes with an array's file or folder, or NULL. */
const char *ds_path_of_list_beside(const char *array, ds_arena *arena);
/* Reads that list, unless the user has said what the rows are. Its count is 0 if there is none. */
bool ds_read_list_beside(const ds_pairer *pairer, const char *array, ds_arena *arena, ds_names *beside,
                         ds_error *err);
/* As many as a list names, or else as there are images. */
size_t ds_expected_rows(const ds_pairer *pairer, const ds_names *beside);
/* With its last slash. */
const char *ds_folder_of(const char *path, ds_arena *arena);

typedef struct {
    size_t *row_of_image; /* DS_NONE only if partial */
    size_t paired;
    ds_row_pairing kind;
    bool assumed;    /* by position, and nobody has said that this is right */
    const char *how; /* for the user: "rows joined by name through rows.txt" */
} ds_pairing;

/* ds_find_row_names, and then ds_pair_by. */
bool ds_pair_rows(ds_pairer *pairer, const ds_array *array, const ds_names *beside, ds_arena *arena,
                  ds_pairing *pairing, ds_error *err);
/* By those names or, with NULL, by position. */
bool ds_pair_by(ds_pairer *pairer, const ds_array *array, const ds_names *names, ds_arena *arena,
                ds_pairing *pairing, ds_error *err);
/* For an array of the images from `first` on. It must name them or, if the pairer is `in_order`, have the
 * set's last rows. All images count as paired, but the earlier ones have no row. */
bool ds_pair_appended(const ds_pairer *pairer, const ds_array *array, const ds_names *beside, size_t first,
                      ds_arena *arena, ds_pairing *pairing, ds_error *err);
/* Notes a few of the pairs. */
void ds_pairing_show(const ds_pairer *pairer, const ds_pairing *pairing);

/* Unless the array has that many rows, fails with "... but OWNER has 12 THINGS" and the advice, or with a
 * hint about --transpose. */
bool ds_require_rows(const ds_array *array, size_t wanted, const char *owner, const char *things,
                     const char *advice, ds_error *err);

/* row_names.c */

/* Applies the rule there. *names is NULL if the rows are to be paired by position. */
bool ds_find_row_names(const ds_pairer *pairer, const ds_array *array, const ds_names *beside,
                       ds_arena *arena, const ds_names **names, ds_error *err);
/* Of the spellings of the parts' names, the one that fits most images; NULL if none fits. */
bool ds_best_spelling(const ds_pairer *pairer, const ds_array_lists *lists, const ds_names **best,
                      ds_error *err);
/* How many different entries it has. */
bool ds_count_distinct(const ds_names *names, size_t *count, ds_error *err);

/* orders.c */

/* The image of each row of a file that is sorted by category and then by file name, in `arena`. */
size_t *ds_images_in_order(const ds_images_record *images, ds_row_order order, ds_arena *arena,
                           ds_error *err);
/* Warns, showing both, if the images are in byte order and natural order is another. */
bool ds_warn_of_natural_order(const ds_pairer *pairer, ds_error *err);

#endif

/* Which row of an array belongs to which image: by name wherever there are names, else by position. */
#ifndef DIMSCOPE_IMPORT_ARRAYS_PAIRING_H
#define DIMSCOPE_IMPORT_ARRAYS_PAIRING_H

#include "format/array.h"
#include "store/images.h"

typedef struct {
    const ds_images_record *images;
    const char **paths; /* per image: "category/filename" */
    ds_name_index *index;
    ds_names list; /* the user's row list; count is 0 without one */
    bool in_order; /* the rows are known to be in the set's order */
    bool partial;  /* an image may be without a row, if rows are named */
    const ds_progress *progress;
    bool order_checked;
} ds_pairer;

/* `images` NULL is the store's main set, which must not be empty; `list` is NULL or a path. In `arena`. */
bool ds_pairer_start(ds_store *store, const ds_images_record *images, const char *list, ds_arena *arena,
                     const ds_progress *progress, ds_pairer *pairer, ds_error *err);

typedef struct {
    size_t *row_of_image; /* DS_NONE only if partial */
    size_t paired;
    const char *how; /* for the user: "joined by name through rows.txt" */
} ds_pairing;

/* `beside` is NULL, or a list that was found next to the array's file. */
bool ds_pair_rows(ds_pairer *pairer, const ds_array *array, const ds_names *beside, ds_arena *arena,
                  ds_pairing *pairing, ds_error *err);
/* Unless the array has that many rows, fails with "... but OWNER has 12 THINGS" and the advice, or with a
 * hint at --transpose. */
bool ds_require_rows(const ds_array *array, size_t wanted, const char *owner, const char *things,
                     const char *advice, ds_error *err);
/* Notes a few of the pairs. */
void ds_pairing_show(const ds_pairer *pairer, const ds_pairing *pairing);
/* Of lists with this much trust, the one that names most images, or NULL if none names more than half of what
 * it could. *most is how many the best one names. */
bool ds_best_names(const ds_pairer *pairer, const ds_row_names *lists, size_t count, ds_names_trust trust,
                   const ds_names **best, size_t *most, ds_error *err);

#endif

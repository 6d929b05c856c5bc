#ifndef DIMSCOPE_IMPORT_IMAGES_PRIVATE_H
#define DIMSCOPE_IMPORT_IMAGES_PRIVATE_H

#include "format/names.h"
#include "import/images/import.h"
#include "import/images/labelling.h"
#include "import/images/listing.h"
#include "import/images/rows.h"

/* One run of `import images`. */
typedef struct {
    ds_store *store;
    const ds_image_import *request;
    const ds_progress *progress;
    ds_arena arena;
    const ds_images_record *old; /* NULL in a new store, and for rows that are to be appended */
    ds_images_record images;     /* as they will be, unless another command changes them meanwhile */
    size_t pictured;             /* rows that get a picture from this import */
    size_t replaced;             /* of those, the ones that had another */

    /* For a store that has its rows: the labels that this import brings, if any. */
    ds_images_record labels;
    const size_t *label_row_of_image;
    bool labels_are_folders;
} ds_image_importer;

/* Fails if no name is joined to an image; else says how many are. `what` is "picture" or "row". */
bool ds_importer_report_join(const ds_image_importer *importer, const ds_names *names, const ds_join *join,
                             const char *what, ds_error *err);

/* The pictures in a folder or zip. Says what was skipped. */
bool ds_pictures_list(ds_image_importer *importer, const char *root, ds_names *files, ds_error *err);
/* Records that the rows' pictures are at `paths` under `root`. */
bool ds_pictures_place(ds_image_importer *importer, const char *root, const char **paths, ds_error *err);
/* Gives the rows those of the files that have their names. */
bool ds_pictures_attach(ds_image_importer *importer, const ds_names *files, ds_join *join, ds_error *err);
/* Looks where a table's own names lead from its folder. Finding none is no failure. */
bool ds_pictures_find_beside(ds_image_importer *importer, const ds_images_record *table, ds_error *err);

/* Stages a thumbnail and a hash for each row that has a path. The other rows keep what they had. */
bool ds_thumbnails_stage(ds_image_importer *importer, ds_pool *pool, ds_error *err);

/* As ds_images_from_sheet, with the texts in that column. */
bool ds_items_from_sheet(const ds_sheet *sheet, size_t column, const ds_progress *progress, ds_arena *arena,
                         ds_images_record *items, ds_error *err);
/* Pairs the rows of `table` with the items that have the very same text. */
bool ds_items_join(const ds_images_record *items, const ds_images_record *table, ds_arena *arena,
                   ds_join *join, ds_error *err);

/* Once the input is read as if for a new store: adds those of its rows that `old` lacks, and publishes. */
bool ds_importer_append(ds_image_importer *importer, const ds_images_record *old, ds_pool *pool,
                        ds_error *err);

#endif

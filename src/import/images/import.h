/* The main image set, from a folder, a zip or a table; or pictures and labels for the set that a store has.
 */
#ifndef DIMSCOPE_IMPORT_IMAGES_IMPORT_H
#define DIMSCOPE_IMPORT_IMAGES_IMPORT_H

#include "dimscope/base/pool.h"
#include "format/sheet.h"
#include "store/images.h"

/* For ds_sheet_read: the spellings of the column that names an image. */
#define DS_IMAGES_KEY "filename|file|image|imagename|stimulus"

typedef struct {
    const char *path;
    const char *root; /* NULL, or the folder or zip that holds a table's pictures */
    bool replace;     /* other pictures may take the place of the store's, and empty cells erase labels */
    bool append;      /* rows that the store lacks are added. It must be open alone */
    bool dry_run;
    bool are_texts;     /* the items are words or sentences; a store of those takes no others anyway */
    const char *column; /* NULL, or the heading of those in a table */
} ds_image_import;

/* Outside any transaction. `store` may be NULL in a dry run. */
bool ds_import_images(ds_store *store, const ds_image_import *import, ds_pool *pool,
                      const ds_progress *progress, ds_error *err);

/* A main set without pictures, ready to be put, in `arena`. Its texts point into the sheet. */
bool ds_images_from_sheet(const ds_sheet *sheet, const ds_progress *progress, ds_arena *arena,
                          ds_images_record *images, ds_error *err);
/* The same from a table, or from a list of pictures whose folders are the categories. */
bool ds_images_from_source(ds_source *source, const ds_progress *progress, ds_arena *arena,
                           ds_images_record *images, ds_error *err);
/* The same from a list or table of texts. `heading` is as for ds_texts_read. */
bool ds_items_read(const char *path, const char *heading, const ds_progress *progress, ds_arena *arena,
                   ds_images_record *items, ds_error *err);

#endif

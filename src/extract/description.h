/* All that `describe` makes, in memory; and that as the plain files of a folder. */
#ifndef DIMSCOPE_EXTRACT_DESCRIPTION_H
#define DIMSCOPE_EXTRACT_DESCRIPTION_H

#include "extract/vocabulary.h"

/* The fields are as in ds_words_record. */
typedef struct {
    const char *network;
    size_t columns;

    ds_described described;
    size_t item_count;
    const char **item_names;
    float *items;

    ds_vocabulary vocabulary;
    float *words;
} ds_description;

/* Sets `described`, and names the items: the images or their categories, in the store's order. */
bool ds_description_list_items(ds_description *description, const ds_images_record *images,
                               ds_described described, ds_arena *arena, ds_error *err);

/* Before the work: fails if writing would replace a file that `describe` did not write. */
bool ds_description_check_folder(const ds_description *description, const char *folder, ds_error *err);
bool ds_description_write(const ds_description *description, const char *folder, ds_error *err);
/* In `arena`, with the items joined to the images by name. */
bool ds_description_read(ds_description *description, const char *folder, const ds_images_record *images,
                         ds_arena *arena, ds_error *err);

#endif

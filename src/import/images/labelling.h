/* Making and merging the labels of an image set. */
#ifndef DIMSCOPE_IMPORT_IMAGES_LABELLING_H
#define DIMSCOPE_IMPORT_IMAGES_LABELLING_H

#include "store/images.h"

/* `texts` has one for each row, and "" for none. Classes come out composed (NFC) and in byte order. */
bool ds_labelling_make(const char *name, const char *const *texts, size_t count, ds_arena *arena,
                       ds_labelling *labelling, ds_error *err);
/* Such classes stay apart, since A and a may be two letters. */
bool ds_labelling_warn_of_case(const ds_labelling *labelling, const char *origin, const ds_progress *progress,
                               ds_arena *arena, ds_error *err);

typedef struct {
    const ds_images_record *from;
    const size_t *row_of_image; /* in `from`, or DS_NONE */
    bool erase;                 /* a row without a label there loses the one that it had */
    size_t kept;                /* set to the number of labels that only `erase` would have removed */
} ds_label_merge;

/* Gives `images` new lists of categories and labels, and leaves the old lists as they were. */
bool ds_images_take_labels(ds_images_record *images, ds_label_merge *merge, ds_arena *arena, ds_error *err);

#endif

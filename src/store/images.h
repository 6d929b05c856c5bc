/* An image set: the rows of a study, their labels, and their thumbnails. */
#ifndef DIMSCOPE_STORE_IMAGES_H
#define DIMSCOPE_STORE_IMAGES_H

#include "store/record.h"

/* Fits and matches use the main set. Others, such as scenes, have ids from ds_store_new_id. */
enum { DS_MAIN_SET = 0, DS_UNLABELLED = -1 };

/* A division of the images into named classes. */
typedef struct {
    const char *name;
    size_t class_count;
    const char **classes;
    int32_t *of_row; /* index into classes, or DS_UNLABELLED */
} ds_labelling;

typedef struct {
    DS_KEYED_BY(set);
    const char *name; /* "" for the main set */
    size_t count;
    const char **filenames;
    ds_labelling categories; /* class_count is 0 when there are none; of_row is there all the same */
    size_t labelling_count;  /* further label columns */
    ds_labelling *labellings;
    const char *root;         /* the absolute folder or zip of the originals, or "" */
    const char **paths;       /* of each original, under root unless absolute; "" if unknown */
    ds_blob thumbnails;       /* encoded pictures, end to end; no blob in a store without pictures */
    uint64_t *thumbnail_ends; /* where each row's bytes end; a row without a picture has none */
    uint64_t *picture_hashes; /* of each original's file, or 0; NULL if none is known */
    bool are_texts;           /* the file names are words or sentences, and there are no pictures */
} ds_images_record;

/* The label for folders such as train and val, which may each have a picture of the same name. */
#define DS_SPLIT_LABEL "split"

extern const ds_record_type ds_images_type;

/* The scenes' first labellings, in which every row is labelled. Optional ones may follow. */
enum { DS_SCENE_PARAMETER, DS_SCENE_GROUP, DS_SCENE_LABELLINGS };
/* The id of the store's scenes, or 0. Other scenes never have the same one. */
bool ds_scene_set(ds_store *store, uint64_t *set, ds_error *err);

/* What a row is to the user: "image" or "item". */
const char *ds_images_noun(const ds_images_record *images);

/* "category", or a further label column, in any letter case. NULL if there is none, or it has no classes. */
const ds_labelling *ds_images_labelling(const ds_images_record *images, const char *name);
/* NULL for an unlabelled row. */
const char *ds_labelling_class(const ds_labelling *labelling, size_t row);
/* What each row is joined by: "category/filename", or its path where that says more. Composed (NFC). */
const char **ds_images_names(const ds_images_record *images, ds_arena *arena, ds_error *err);
/* Of the categories alone: what η² and the top images depend on. */
uint64_t ds_images_category_hash(const ds_images_record *images);

/* 0 if it is not known. */
uint64_t ds_images_picture_hash(const ds_images_record *images, size_t row);
bool ds_images_has_thumbnail(const ds_images_record *images, size_t row);
/* The encoded thumbnail, in `arena`. *size is 0 for a row without one. */
bool ds_thumbnail_read(ds_store *store, const ds_images_record *images, size_t row, ds_arena *arena,
                       void **bytes, size_t *size, ds_error *err);

#endif

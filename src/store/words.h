/* What an image-text model makes of a study's items and of a vocabulary. A store has one, under the key 0.
 * The score of a word for an item is the product of their features. */
#ifndef DIMSCOPE_STORE_WORDS_H
#define DIMSCOPE_STORE_WORDS_H

#include "store/images.h"

/* What the model was shown of the study. These values are stored, as are those of the next type. */
typedef enum {
    DS_DESCRIBED_PICTURES,
    DS_DESCRIBED_CATEGORIES, /* their names, for want of pictures */
    DS_DESCRIBED_NAMES,      /* of items that are texts */
} ds_described;

typedef enum { DS_NOUN, DS_ADJECTIVE } ds_word_kind;

typedef struct {
    ds_key key;
    ds_provenance made;  /* inputs: ds_words_inputs */
    const char *network; /* as `describe` was given it */
    size_t columns;      /* of items and words alike; every row has unit length */

    uint32_t described; /* a ds_described */
    size_t item_count;  /* an item is a picture, a category or a name */
    size_t image_count;
    int32_t *item_of_image; /* DS_UNLABELLED for an image without a picture, or without a category */
    ds_blob items;          /* float32, row by row */

    size_t word_count;
    const char **words; /* no two alike */
    uint32_t *kinds;    /* each a ds_word_kind */
    ds_blob vocabulary; /* float32, a row for each word */
} ds_words_record;

extern const ds_record_type ds_words_type;

/* A hash of what would now be shown of the images. The record is stale if it has another. */
uint64_t ds_words_inputs(const ds_images_record *images, ds_described described);
/* *words is in `arena`, or NULL if there is no record or it is stale. `images` are the main set. */
bool ds_words_get(ds_store *store, const ds_images_record *images, ds_arena *arena, ds_words_record **words,
                  ds_error *err);

/* Rows first..first+count-1, of `columns` numbers each. */
bool ds_words_read_items(ds_store *store, const ds_words_record *words, size_t first, size_t count,
                         float *out, ds_error *err);
bool ds_words_read_vocabulary(ds_store *store, const ds_words_record *words, size_t first, size_t count,
                              float *out, ds_error *err);

#endif

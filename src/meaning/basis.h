/* What is worked out once for all fits, and kept: the look of each picture, and how words' scores vary. */
#ifndef DIMSCOPE_MEANING_BASIS_H
#define DIMSCOPE_MEANING_BASIS_H

#include "dimscope/base/pool.h"
#include "store/words.h"

/* DS_LOOK_MEASURES for each image, in `arena`; they are NaN without a picture. They are measured and stored,
 * unless the store has them for these thumbnails. */
float *ds_look_basis(ds_store *store, const ds_images_record *images, ds_pool *pool, ds_arena *arena,
                     const ds_progress *progress, ds_error *err);

/* One block of memory, in this order. */
typedef struct {
    size_t columns;
    float *mean_word, *mean_item;
    float *products; /* columns × columns: of the images' centred features with each other */
} ds_word_basis;

/* Zeroed. */
bool ds_word_basis_new(size_t columns, ds_arena *arena, ds_word_basis *basis, ds_error *err);
/* Does nothing if the store has it for these words. */
bool ds_word_basis_put(ds_store *store, const ds_words_record *words, const ds_word_basis *basis,
                       ds_error *err);
/* Whether the store has it for these words. One that cannot be read is not there. */
bool ds_word_basis_exists(ds_store *store, const ds_words_record *words);
/* Fails if it does not exist. */
bool ds_word_basis_get(ds_store *store, const ds_words_record *words, ds_arena *arena, ds_word_basis *basis,
                       ds_error *err);

#endif

/* Terms in words. Needs no BLAS. */
#ifndef DIMSCOPE_MEANING_TERMS_H
#define DIMSCOPE_MEANING_TERMS_H

#include "store/meaning.h"
#include "store/words.h"

/* "flamingo", "habitat: water", "high weight", "green" or "bird". The term must be of these images and
 * words. The text may point into them. */
const char *ds_term_text(ds_term term, const ds_images_record *images, const ds_words_record *words,
                         ds_arena *arena);

#endif

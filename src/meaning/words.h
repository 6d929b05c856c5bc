/* The part of making candidates that is about words. */
#ifndef DIMSCOPE_MEANING_WORDS_H
#define DIMSCOPE_MEANING_WORDS_H

#include "meaning/candidates.h"

/* Once there are products: adds the words to the list, and completes the basis. */
bool ds_candidates_add_words(ds_candidates *candidates, const ds_candidate_sources *sources, ds_arena *arena,
                             ds_error *err);

#endif

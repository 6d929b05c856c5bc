/* The words that `describe` scores, and the sentences in which a model reads them. */
#ifndef DIMSCOPE_EXTRACT_VOCABULARY_H
#define DIMSCOPE_EXTRACT_VOCABULARY_H

#include "store/words.h"

enum { DS_WORD_LIMIT = 50000, DS_LONGEST_WORD = 200 };

/* Start with {0}. */
typedef struct {
    size_t count;
    const char **words;
    uint32_t *kinds; /* each a ds_word_kind */
} ds_vocabulary;

/* These append, in `arena`. A file has a word on each line, or is a table of `word` and, at will, `kind`. */
bool ds_vocabulary_add(ds_vocabulary *list, const char *word, ds_word_kind kind, ds_arena *arena,
                       ds_error *err);
bool ds_vocabulary_add_file(ds_vocabulary *list, const char *path, ds_arena *arena, ds_error *err);
/* A value of --words: such a file, or words with commas between them. */
bool ds_vocabulary_add_given(ds_vocabulary *list, const char *given, ds_arena *arena, ds_error *err);

/* Keeps the first of each word, in any letter case. */
bool ds_vocabulary_drop_repeats(ds_vocabulary *list, ds_error *err);

const char *ds_word_kind_name(ds_word_kind kind);
/* "a picture of big cat" for big_cat. NULL if memory runs out. */
const char *ds_word_prompt(const char *word, ds_word_kind kind, ds_arena *arena, ds_error *err);

#endif

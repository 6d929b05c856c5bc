/* Finding dimensions by what they mean. Needs no BLAS. */
#ifndef DIMSCOPE_MEANING_FIND_H
#define DIMSCOPE_MEANING_FIND_H

#include "study/study.h"
#include "table/table.h"

#define DS_USUALLY_FOUND_FROM 0.2

typedef struct {
    const char *text; /* the words, or the picture's file */
    /* Its features by the study's image-text model. NULL for words, to look them up in the vocabulary. */
    const float *features;
    bool is_picture;
    double least; /* strength */
} ds_query;

/* model, dim, strength, name, source, term, universality, in `arena`: first the dimensions whose note has the
 * words, and then, the strongest first, those that go with the query's score or with a label or look that has
 * the words. */
ds_table *ds_find_dims(const ds_study *study, ds_query query, ds_arena *arena, ds_error *err);

/* The place in the study's vocabulary of the text or of its singular, or DS_NONE. */
size_t ds_find_word(const ds_study *study, const char *text);

#endif

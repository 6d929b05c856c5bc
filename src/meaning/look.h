/* The look of a picture, as measures that can be put in plain words. Needs no BLAS. */
#ifndef DIMSCOPE_MEANING_LOOK_H
#define DIMSCOPE_MEANING_LOOK_H

#include "format/picture.h"

/* Raise DS_LOOK_METHOD and DS_MEANING_METHOD with any change to the measures. */
typedef enum {
#define MEASURE(symbol, high, low) DS_LOOK_##symbol,
#include "meaning/look.def"
#undef MEASURE
    DS_LOOK_MEASURES
} ds_look_measure;

typedef struct {
    const char *high, *low; /* `low` is NULL if the lack of it has no name */
} ds_look_words;

extern const ds_look_words ds_look_vocabulary[DS_LOOK_MEASURES];

/* Of an opaque picture. Each measure is finite, and of the order of 1. Threads may call it at once. */
void ds_look_of(const ds_picture *picture, float measures[DS_LOOK_MEASURES]);

#endif

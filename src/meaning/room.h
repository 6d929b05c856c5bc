/* How naming keeps within the memory that it is allowed. */
#ifndef DIMSCOPE_MEANING_ROOM_H
#define DIMSCOPE_MEANING_ROOM_H

#include "store/words.h"

/* Each takes a thread, and memory for its loadings. Beyond this, reading them is the slower part. */
enum { DS_MOST_FITS_AT_ONCE = 4 };

typedef struct {
    const ds_images_record *images;
    const ds_words_record *words; /* or NULL */
    size_t width;                 /* of the widest fit */
    size_t threads;
    uint64_t memory;
} ds_naming_task;

typedef struct {
    bool holds_features; /* of the image-text model; else they are read again for each fit */
    size_t fits_at_once;
    uint64_t bytes;
} ds_naming_room;

/* The fastest way that fits. Fails if none does. */
bool ds_naming_room_choose(const ds_naming_task *task, ds_naming_room *room, ds_error *err);

#endif

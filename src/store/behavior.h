/* Trials of object recognition. A store has one set of them, under the key 0. */
#ifndef DIMSCOPE_STORE_BEHAVIOR_H
#define DIMSCOPE_STORE_BEHAVIOR_H

#include "store/record.h"

#define DS_NO_DISTRACTOR UINT32_MAX

/* Stored as it stands. The object that was shown is the image's category. */
typedef struct {
    uint32_t image, choice;
    uint32_t distractor; /* DS_NO_DISTRACTOR if every object was on offer */
} ds_choice;

typedef struct {
    ds_key key;
    ds_provenance made; /* inputs: a hash of the trials and the objects */
    const char *source;
    size_t object_count; /* the categories as they were at the import, which choices and distractors index */
    const char **objects;
    size_t count;
    ds_blob trials;
} ds_behavior_record;

extern const ds_record_type ds_behavior_type;

#endif

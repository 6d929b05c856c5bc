/* The claim that admits one host at a time to a store. */
#ifndef DIMSCOPE_STORE_CLAIM_H
#define DIMSCOPE_STORE_CLAIM_H

#include <limits.h>

#include "store/store.h"

typedef struct {
    bool held;
    char folder[PATH_MAX];
    char file[PATH_MAX]; /* in that folder; its name says who the holder is */
    ds_store *next;      /* of those that this process has claimed */
} ds_claim;

/* Joins or makes this host's claim, or fails with DS_IN_USE. A store that is opened for reading, and has no
 * room for a claim, becomes `lockless` instead. */
bool ds_claim_take(ds_store *store, ds_error *err);
/* The last of a host's processes removes the claim. There need be none. */
void ds_claim_leave(ds_store *store);

#endif

/* A store is one LMDB directory that holds one study. Open it once per process, and use it from one thread.
 * Everything read from it is a checksummed copy, so no pointer depends on a transaction. */
#ifndef DIMSCOPE_STORE_STORE_H
#define DIMSCOPE_STORE_STORE_H

#include <stdint.h>

#include "dimscope/base/progress.h"

enum { DS_STORE_FORMAT = 2 };

typedef struct ds_store ds_store;

typedef enum {
    DS_READ,
    DS_WRITE,
    DS_CREATE, /* write, and make the store if there is none; it is removed on closing if still empty */
    DS_ALONE,  /* write, and fail if any other process has it open */
} ds_access;

bool ds_store_exists(const char *path);
/* Claims the store for this host, or fails with DS_IN_USE. Warnings go to `progress`, and so does word of any
 * later wait for another process, which it may cancel: what it points to must last until the store is closed.
 */
ds_store *ds_store_open(const char *path, ds_access access, const ds_progress *progress, ds_error *err);
/* The last of a host's processes to close the store gives the claim up. */
void ds_store_close(ds_store *store);
/* For the handler of a signal that is about to end the process, so that no claim is left to keep others out.
 */
void ds_store_give_up_claims(void);

/* The format that it had when it was opened or last written. */
int ds_store_format(const ds_store *store);
/* As it was given to ds_store_open. */
const char *ds_store_path(const ds_store *store);
/* Whether this user could not write to it, whatever access it was opened for. */
bool ds_store_is_read_only(const ds_store *store);
uint64_t ds_store_bytes(const ds_store *store);

/* Each record or blob call is a transaction of its own, unless it is made inside one of these two, which
 * nest. A body may be run again from its start (after the map has grown), so it must be repeatable: it
 * should not print, and should set its outputs rather than add to them. Keep it short. */
typedef bool ds_transaction(ds_store *store, void *context, ds_error *err);
bool ds_store_read(ds_store *store, ds_transaction *body, void *context, ds_error *err);
/* All of the body's changes are committed or, if it fails, none. */
bool ds_store_write(ds_store *store, ds_transaction *body, void *context, ds_error *err);

/* LMDB trusts its own pages, so damage to them can fault or abort. A handler of those signals may call this:
 * it gives the path of the store whose pages this thread is following, or NULL. */
const char *ds_store_in_hand(void);
#define DS_BROKEN_PAGES " is damaged beyond repair, in LMDB's own pages; restore it from a copy"

/* A number above 0 that this store has not given out before, for a model's or other record's key. */
bool ds_store_new_id(ds_store *store, uint64_t *id, ds_error *err);
/* Rises whenever a record changes whose type is not `quiet`. Cheap enough to poll. */
bool ds_store_generation(ds_store *store, uint64_t *generation, ds_error *err);

#endif

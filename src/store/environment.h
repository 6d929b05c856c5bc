/* What the files of store/ share: the open environment, its locks and its raw entries. */
#ifndef DIMSCOPE_STORE_ENVIRONMENT_H
#define DIMSCOPE_STORE_ENVIRONMENT_H

#include <limits.h>
#include <lmdb.h>

#include "store/record.h"

#define DS_DATA_FILE "data.mdb"
#define DS_COPY_FILE "compacting.mdb"
#define DS_LOCKS_FILE "locks"
/* The one entry without a checksum, so that any release can read it. */
#define DS_FORMAT_KEY "format"

/* Records have capitals as tags, and the store's own entries these. */
enum { DS_BLOB_TAG = 'b', DS_CHUNK_TAG = 'c', DS_COUNTER_TAG = 'n' };
enum { DS_GENERATION_COUNTER, DS_ID_COUNTER };

struct ds_store {
    char path[PATH_MAX];
    ds_access access;
    bool read_only, created;
    int locks, data; /* descriptors; `locks` is -1 in a read-only store without that file */
    MDB_env *env;
    MDB_dbi dbi;
    MDB_txn *reader; /* reset between uses, which keeps its slot */
    MDB_txn *txn;    /* the running one, or NULL */
    bool writing, changed, records_changed, map_full;
};

/* store.c */
/* Fills err from an LMDB status or errno, unless that is 0. */
bool ds_store_status(ds_store *store, int status, ds_error *err);
bool ds_store_damaged(const ds_store *store, const char *what, ds_error *err);
/* Closes the environment; every later transaction fails. */
void ds_store_unmap(ds_store *store);

/* transaction.c */
bool ds_counter_get(ds_store *store, uint64_t which, uint64_t *value, ds_error *err);

/* lock.c: byte ranges of the locks file, held by open file description. */
enum {
    DS_USERS_BYTE,
    DS_WRITERS_BYTE,
    DS_FIRST_HOST_BYTE,
    DS_FIRST_JOB_BYTE = 1 << 24,
    DS_FIRST_WATCHER_BYTE = 1 << 30
};
int ds_locks_open(const ds_store *store, ds_error *err);
/* `type` is F_RDLCK, F_WRLCK or F_UNLCK. */
bool ds_lock(int locks, short type, uint64_t byte, bool wait);
/* Whether another description holds any of these bytes. */
bool ds_lock_is_held(int locks, uint64_t first, uint64_t count);
bool ds_store_take_locks(ds_store *store, const ds_progress *progress, ds_error *err);

/* entry.c: says whose pages are being followed, for ds_store_in_hand; NULL for nobody's. */
void ds_store_take_in_hand(const ds_store *store);

/* The rest of entry.c: all of these work inside a transaction, and what they point to lasts until the next
 * change. */
typedef struct {
    char tag; /* 0 if the key is not of the usual form */
    ds_key key;
    MDB_val raw_key;
    const char *bytes; /* NULL if there is no such entry */
    size_t size;
    bool intact;
} ds_entry;

bool ds_entry_get(ds_store *store, char tag, ds_key key, ds_entry *entry, ds_error *err);
/* After LMDB has not found a key: fails if that is for damage. */
bool ds_key_verify_absent(ds_store *store, MDB_val key, ds_error *err);
bool ds_entry_put(ds_store *store, char tag, ds_key key, const void *bytes, size_t size, ds_error *err);
bool ds_entry_delete(ds_store *store, char tag, ds_key key, ds_error *err);
/* Deletes one that a scan has found, whatever its key. */
bool ds_entry_drop(ds_store *store, const ds_entry *entry, ds_error *err);
/* Visits, in key order, those of a tag whose first `parts` parts are the key's; with tag 0, all. A visitor
 * may change the store. */
typedef bool ds_entry_visitor(ds_store *store, const ds_entry *entry, void *context, ds_error *err);
bool ds_entry_scan(ds_store *store, char tag, ds_key key, size_t parts, ds_entry_visitor *visit,
                   void *context, ds_error *err);
/* Fails unless LMDB's pages lead to every entry that was written. */
bool ds_entries_verify(ds_store *store, ds_error *err);

/* blob.c */
/* With its checksum and LMDB's header, a chunk fills 16 pages of 4 KiB. */
enum { DS_CHUNK_SIZE = 65536 - 24 };
bool ds_blob_retain(ds_store *store, uint64_t id, ds_error *err);
bool ds_blob_release(ds_store *store, uint64_t id, ds_error *err);
/* With no users, deletes it. */
bool ds_blob_set_users(ds_store *store, uint64_t id, uint64_t users, ds_error *err);
/* Deletes unpublished blobs, unless another writer may be about to publish them. */
bool ds_blobs_sweep(ds_store *store, ds_error *err);

/* record.c */
/* `blobs` may be NULL; otherwise it gets the codec, which lists those that the record uses. */
bool ds_record_decode(ds_store *store, const ds_record_type *type, const ds_entry *entry, ds_arena *arena,
                      void *record, ds_codec *blobs, ds_error *err);

/* types.c */
extern const ds_record_type *const ds_record_types[];
extern const size_t ds_record_type_count;

#endif

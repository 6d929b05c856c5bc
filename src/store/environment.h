/* What the files of store/ share: the open environment, its locks and its raw entries. */
#ifndef DIMSCOPE_STORE_ENVIRONMENT_H
#define DIMSCOPE_STORE_ENVIRONMENT_H

#include <limits.h>
#include <lmdb.h>
#include <sys/stat.h>

#include "store/claim.h"
#include "store/record.h"

#define DS_DATA_FILE "data.mdb"
#define DS_COPY_FILE "compacting.mdb"
#define DS_LOCKS_FILE "locks"
/* The one entry without a checksum, so that any release can read it. */
#define DS_FORMAT_KEY "format"

/* Records have capitals as tags, and the store's own entries these. */
enum { DS_BLOB_TAG = 'b', DS_CHUNK_TAG = 'c', DS_COUNTER_TAG = 'n' };
enum { DS_GENERATION_COUNTER, DS_ID_COUNTER };

/* The map's size is a multiple of this, which is one of every page size. */
enum { DS_MAP_STEP = 1 << 16 };

struct ds_store {
    ds_arena arena; /* holds this struct */
    char path[PATH_MAX];
    ds_access access;
    ds_progress progress;
    int format;
    bool read_only;
    bool lockless; /* it is read without a claim, and without LMDB's lock file */
    bool created;  /* this process made the folder */

    int locks; /* a descriptor; -1 in a read-only store without that file */
    ds_claim claim;
    bool waiting; /* for a lock, just now */
    bool gave_up; /* such a wait has been cancelled */

    MDB_env *env;
    int data; /* LMDB's descriptor */
    MDB_dbi dbi;
    MDB_txn *reader; /* reset between uses, which keeps its slot */

    /* The running transaction, or NULL, and what has happened in it. */
    MDB_txn *txn;
    bool writing;
    bool records_changed;
    bool generation_due;
    bool map_full;
};

/* store.c */
/* Fills err from an LMDB status or errno, unless that is 0. */
bool ds_store_status(ds_store *store, int status, ds_error *err);
bool ds_store_damaged(const ds_store *store, const char *what, ds_error *err);
bool ds_store_fail_absent(const ds_store *store, ds_error *err);
/* As stat, but past the cache of a network file system, which may date from before another host wrote. */
bool ds_fresh_status(const char *path, struct stat *status);
/* Closes the environment; every later transaction fails. */
void ds_store_unmap(ds_store *store);

/* format.c: inside a transaction. */
/* Fails for a newer format. If the transaction writes, a new store is stamped. */
bool ds_format_verify(ds_store *store, ds_error *err);
bool ds_format_bring_up_to_date(ds_store *store, ds_error *err);

/* transaction.c */
bool ds_counter_get(ds_store *store, uint64_t which, uint64_t *value, ds_error *err);

/* lock.c: byte ranges of the locks file, held by open file description. */
enum { DS_USERS_BYTE, DS_WRITERS_BYTE, DS_FIRST_JOB_BYTE = 1 << 24, DS_FIRST_WATCHER_BYTE = 1 << 30 };
#define DS_CLAIM_BYTE ((uint64_t)1 << 40)
/* A turn is had by one process at a time, and spans many bytes from there. */
#define DS_CLAIMING_TURN ((uint64_t)2 << 40)
#define DS_WRITING_TURN ((uint64_t)3 << 40)

/* A wait is silent for this long, which is more than an ordinary write takes. */
enum { DS_QUIET_SECONDS = 1 };

int ds_locks_open(const ds_store *store, ds_error *err);
/* `type` is F_RDLCK, F_WRLCK or F_UNLCK. */
bool ds_lock(int locks, short type, uint64_t byte, bool wait);
/* Whether another description holds any of these bytes. */
bool ds_lock_is_held(int locks, uint64_t first, uint64_t count);
/* Both say what the other process is `doing` if it takes long, and can then be cancelled. */
bool ds_store_wait_to_share(ds_store *store, uint64_t byte, const char *doing, ds_error *err);
bool ds_store_wait_for_turn(ds_store *store, uint64_t turn, const char *doing, ds_error *err);
void ds_store_end_turn(const ds_store *store, uint64_t turn);
/* All that an open store holds, including the claim. */
bool ds_store_take_locks(ds_store *store, ds_error *err);

/* foreign.c: waits likewise until LMDB's own lock is free. Once that is cancelled, the store is unmapped. */
bool ds_store_wait_for_foreign_writer(ds_store *store, ds_error *err);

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
/* For a reader of a few bytes, who checks those itself and has the store in hand. `intact` is false. */
bool ds_entry_get_unchecked(ds_store *store, char tag, ds_key key, ds_entry *entry, ds_error *err);
/* False unless the entry is one intact number. */
bool ds_entry_number(const ds_entry *entry, uint64_t *number);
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
/* Fails unless a search finds an entry that a scan has found. */
bool ds_entry_verify_reachable(ds_store *store, const ds_entry *entry, ds_error *err);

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

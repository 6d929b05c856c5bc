/* Upkeep of a whole store: finding damage, mending its bookkeeping, and compacting it. */
#ifndef DIMSCOPE_STORE_CHECK_H
#define DIMSCOPE_STORE_CHECK_H

#include "store/record.h"

typedef enum {
    DS_DAMAGED_RECORD, /* it cannot be read */
    DS_DAMAGED_ARRAY,  /* the record is whole, but `blob`, which it uses, is not */
    DS_DAMAGED_COUNT,  /* the store's own bookkeeping, which ds_store_mend puts right */
    DS_DAMAGED_KEY,    /* an entry of no known type */
} ds_damage_kind;

typedef struct {
    ds_damage_kind kind;
    const ds_record_type *type; /* NULL for the last two kinds */
    ds_key key;
    uint64_t blob;
} ds_damage;

typedef struct {
    size_t records;
    uint64_t bytes; /* of all that was verified */
    size_t count;
    ds_damage *damage;
} ds_store_audit;

/* Reads all of one moment's state. Damage is no failure, unless LMDB's own pages cannot be followed. */
bool ds_store_check(ds_store *store, ds_store_audit *audit, ds_arena *arena, const ds_progress *progress,
                    ds_error *err);

/* These need DS_ALONE. */

/* Sets the counters and each blob's count of users from the records. A blob without users is freed, unless an
 * unreadable entry may be one. With `drop_unknown`, entries of no known type go first. */
bool ds_store_mend(ds_store *store, bool drop_unknown, ds_error *err);
/* Replaces the file by a copy without its free pages. After it the store can only be closed. */
bool ds_store_compact(ds_store *store, ds_error *err);

#endif

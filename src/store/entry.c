/* Entries as LMDB holds them. A key is a tag and three big-endian numbers, so that it sorts by them;
 * a value starts with a checksum of the key and of the rest. */
#include "store/environment.h"

#include <endian.h>
#include <string.h>

#include "base/hash.h"

enum { KEY_SIZE = 1 + DS_KEY_PARTS * sizeof(uint64_t), CHECKSUM_SIZE = sizeof(uint64_t), LONGEST_KEY = 511 };

static _Thread_local const char *volatile in_hand;

void ds_store_take_in_hand(const ds_store *store)
{
    in_hand = store ? store->path : NULL;
}

const char *ds_store_in_hand(void)
{
    return in_hand;
}

static MDB_val pack_key(char bytes[KEY_SIZE], char tag, ds_key key)
{
    bytes[0] = tag;
    for (size_t i = 0; i < DS_KEY_PARTS; i++)
        key.part[i] = htobe64(key.part[i]);
    memcpy(bytes + 1, key.part, sizeof key.part);
    return (MDB_val){KEY_SIZE, bytes};
}

static uint64_t checksum(MDB_val key, const void *bytes, size_t size)
{
    return ds_hash_bytes(ds_hash_bytes(0, key.mv_data, key.mv_size), bytes, size);
}

static ds_entry unpack(MDB_val key, MDB_val value)
{
    ds_entry entry = {.raw_key = key, .bytes = value.mv_data};
    if (key.mv_size != KEY_SIZE)
        return entry;
    entry.tag = *(const char *)key.mv_data;
    memcpy(entry.key.part, (const char *)key.mv_data + 1, sizeof entry.key.part);
    for (size_t i = 0; i < DS_KEY_PARTS; i++)
        entry.key.part[i] = be64toh(entry.key.part[i]);
    if (value.mv_size < CHECKSUM_SIZE)
        return entry;
    entry.bytes += CHECKSUM_SIZE;
    entry.size = value.mv_size - CHECKSUM_SIZE;
    uint64_t expected = checksum(key, entry.bytes, entry.size);
    entry.intact = !memcmp(&expected, value.mv_data, CHECKSUM_SIZE);
    return entry;
}

/* LMDB's own pages have no checksums, and a damaged one can lead a search astray without a word. The keys on
 * either side of where it ends give that away. */
static bool verify_search(ds_store *store, MDB_val wanted, bool missed, ds_error *err)
{
    MDB_cursor *cursor = NULL;
    if (!ds_store_status(store, mdb_cursor_open(store->txn, store->dbi, &cursor), err))
        return false;
    MDB_val key = wanted;
    ds_store_take_in_hand(store);
    int status = mdb_cursor_get(cursor, &key, NULL, MDB_SET_RANGE);
    int order = status ? 1 : mdb_cmp(store->txn, store->dbi, &key, &wanted);
    if (order < 0 || (missed && order == 0))
        status = MDB_CORRUPTED;
    else if (!status || status == MDB_NOTFOUND)
        status = mdb_cursor_get(cursor, &key, NULL, status ? MDB_LAST : MDB_PREV);
    if (!status && mdb_cmp(store->txn, store->dbi, &key, &wanted) >= 0)
        status = MDB_CORRUPTED;
    ds_store_take_in_hand(NULL);
    mdb_cursor_close(cursor);
    return status == MDB_NOTFOUND || ds_store_status(store, status, err);
}

bool ds_key_verify_absent(ds_store *store, MDB_val key, ds_error *err)
{
    return verify_search(store, key, true, err);
}

bool ds_entry_get(ds_store *store, char tag, ds_key key, ds_entry *entry, ds_error *err)
{
    char bytes[KEY_SIZE];
    MDB_val packed = pack_key(bytes, tag, key), value;
    ds_store_take_in_hand(store);
    int status = mdb_get(store->txn, store->dbi, &packed, &value);
    *entry = status ? (ds_entry){0} : unpack(packed, value);
    ds_store_take_in_hand(NULL);
    entry->raw_key = (MDB_val){0};
    return status == MDB_NOTFOUND ? ds_key_verify_absent(store, packed, err)
                                  : ds_store_status(store, status, err);
}

bool ds_entry_put(ds_store *store, char tag, ds_key key, const void *bytes, size_t size, ds_error *err)
{
    char key_bytes[KEY_SIZE];
    MDB_val packed = pack_key(key_bytes, tag, key), value = {CHECKSUM_SIZE + size, NULL};
    uint64_t sum = checksum(packed, bytes, size);
    ds_store_take_in_hand(store);
    int status = mdb_put(store->txn, store->dbi, &packed, &value, MDB_RESERVE);
    ds_store_take_in_hand(NULL);
    if (!ds_store_status(store, status, err))
        return false;
    memcpy(value.mv_data, &sum, CHECKSUM_SIZE);
    memcpy((char *)value.mv_data + CHECKSUM_SIZE, bytes, size);
    return true;
}

static bool delete_key(ds_store *store, MDB_val key, ds_error *err)
{
    ds_store_take_in_hand(store);
    int status = mdb_del(store->txn, store->dbi, &key, NULL);
    ds_store_take_in_hand(NULL);
    return status == MDB_NOTFOUND || ds_store_status(store, status, err);
}

bool ds_entry_delete(ds_store *store, char tag, ds_key key, ds_error *err)
{
    char bytes[KEY_SIZE];
    return delete_key(store, pack_key(bytes, tag, key), err);
}

bool ds_entry_drop(ds_store *store, const ds_entry *entry, ds_error *err)
{
    /* The entry's key lies in a page that the deletion rearranges. */
    char bytes[LONGEST_KEY];
    MDB_val key = {DS_MIN(entry->raw_key.mv_size, sizeof bytes), bytes};
    memcpy(bytes, entry->raw_key.mv_data, key.mv_size);
    return delete_key(store, key, err);
}

/* Moves the cursor, and gives MDB_NOTFOUND once it has left the keys that start with `prefix`. */
static int step(const ds_store *store, MDB_cursor *cursor, MDB_cursor_op where, MDB_val prefix,
                ds_entry *entry)
{
    MDB_val key = prefix, value;
    ds_store_take_in_hand(store);
    int status = mdb_cursor_get(cursor, &key, &value, where);
    if (!status && (key.mv_size < prefix.mv_size || memcmp(key.mv_data, prefix.mv_data, prefix.mv_size) != 0))
        status = MDB_NOTFOUND;
    if (!status)
        *entry = unpack(key, value);
    ds_store_take_in_hand(NULL);
    return status;
}

bool ds_entry_scan(ds_store *store, char tag, ds_key key, size_t parts, ds_entry_visitor *visit,
                   void *context, ds_error *err)
{
    char bytes[KEY_SIZE];
    MDB_val prefix = pack_key(bytes, tag, key);
    prefix.mv_size = tag ? 1 + parts * sizeof(uint64_t) : 0;
    MDB_cursor *cursor = NULL;
    if ((tag && !verify_search(store, prefix, false, err)) ||
        !ds_store_status(store, mdb_cursor_open(store->txn, store->dbi, &cursor), err))
        return false;
    bool ok = true;
    ds_entry entry;
    int status = step(store, cursor, tag ? MDB_SET_RANGE : MDB_FIRST, prefix, &entry);
    while (!status && (ok = visit(store, &entry, context, err)))
        status = step(store, cursor, MDB_NEXT, prefix, &entry);
    mdb_cursor_close(cursor);
    return ok && (status == MDB_NOTFOUND || ds_store_status(store, status, err));
}

static bool count_if_found(ds_store *store, const ds_entry *entry, void *count, ds_error *err)
{
    ++*(size_t *)count;
    MDB_val key = entry->raw_key, value;
    ds_store_take_in_hand(store);
    int status = entry->intact ? mdb_get(store->txn, store->dbi, &key, &value) : MDB_SUCCESS;
    ds_store_take_in_hand(NULL);
    return ds_store_status(store, status == MDB_NOTFOUND ? MDB_CORRUPTED : status, err);
}

bool ds_entries_verify(ds_store *store, ds_error *err)
{
    size_t count = 0;
    MDB_stat tree;
    return ds_entry_scan(store, 0, DS_KEY(0), 0, count_if_found, &count, err) &&
           ds_store_status(store, mdb_stat(store->txn, store->dbi, &tree), err) &&
           ds_store_status(store, count == tree.ms_entries ? MDB_SUCCESS : MDB_CORRUPTED, err);
}

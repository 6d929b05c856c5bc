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
    for (size_t i = 0; i < DS_KEY_PARTS; i++)
        key.part[i] = htobe64(key.part[i]);

    bytes[0] = tag;
    memcpy(bytes + 1, key.part, sizeof key.part);
    return (MDB_val){KEY_SIZE, bytes};
}

static uint64_t checksum(MDB_val key, const void *bytes, size_t size)
{
    uint64_t of_key = ds_hash_bytes(0, key.mv_data, key.mv_size);
    return ds_hash_bytes(of_key, bytes, size);
}

/* It is not yet known to be intact. */
static ds_entry unpack_unchecked(MDB_val key, MDB_val value)
{
    ds_entry entry = {.raw_key = key, .bytes = value.mv_data};
    if (key.mv_size != KEY_SIZE)
        return entry;

    const char *key_bytes = key.mv_data;
    entry.tag = key_bytes[0];
    memcpy(entry.key.part, key_bytes + 1, sizeof entry.key.part);
    for (size_t i = 0; i < DS_KEY_PARTS; i++)
        entry.key.part[i] = be64toh(entry.key.part[i]);
    if (value.mv_size < CHECKSUM_SIZE)
        return entry;

    entry.bytes += CHECKSUM_SIZE;
    entry.size = value.mv_size - CHECKSUM_SIZE;
    return entry;
}

static ds_entry unpack(MDB_val key, MDB_val value)
{
    ds_entry entry = unpack_unchecked(key, value);
    if (key.mv_size != KEY_SIZE || value.mv_size < CHECKSUM_SIZE)
        return entry;

    uint64_t expected = checksum(key, entry.bytes, entry.size);
    entry.intact = memcmp(&expected, value.mv_data, CHECKSUM_SIZE) == 0;
    return entry;
}

/* Gives MDB_CORRUPTED unless the keys on either side of where a search ends are in order. */
static int check_neighbours(const ds_store *store, MDB_cursor *cursor, MDB_val wanted, bool was_missed)
{
    MDB_val key = wanted;
    MDB_cursor_op to_the_one_before = MDB_LAST;

    int status = mdb_cursor_get(cursor, &key, NULL, MDB_SET_RANGE);
    if (status == MDB_SUCCESS) {
        int order = mdb_cmp(store->txn, store->dbi, &key, &wanted);
        if (order < 0 || (order == 0 && was_missed))
            return MDB_CORRUPTED;
        to_the_one_before = MDB_PREV;
    } else if (status != MDB_NOTFOUND) {
        return status;
    }

    status = mdb_cursor_get(cursor, &key, NULL, to_the_one_before);
    if (status == MDB_NOTFOUND)
        return MDB_SUCCESS;
    if (status == MDB_SUCCESS && mdb_cmp(store->txn, store->dbi, &key, &wanted) >= 0)
        return MDB_CORRUPTED;
    return status;
}

/* LMDB's own pages have no checksums, and a damaged one can lead a search astray without a word. */
static bool verify_search(ds_store *store, MDB_val wanted, bool was_missed, ds_error *err)
{
    MDB_cursor *cursor = NULL;
    if (!ds_store_status(store, mdb_cursor_open(store->txn, store->dbi, &cursor), err))
        return false;

    ds_store_take_in_hand(store);
    int status = check_neighbours(store, cursor, wanted, was_missed);
    ds_store_take_in_hand(NULL);

    mdb_cursor_close(cursor);
    return ds_store_status(store, status, err);
}

bool ds_key_verify_absent(ds_store *store, MDB_val key, ds_error *err)
{
    return verify_search(store, key, true, err);
}

static bool get(ds_store *store, char tag, ds_key key, bool checks, ds_entry *entry, ds_error *err)
{
    char key_bytes[KEY_SIZE];
    MDB_val packed = pack_key(key_bytes, tag, key);
    MDB_val value;
    *entry = (ds_entry){0};

    ds_store_take_in_hand(store);
    int status = mdb_get(store->txn, store->dbi, &packed, &value);
    if (status == MDB_SUCCESS)
        *entry = checks ? unpack(packed, value) : unpack_unchecked(packed, value);
    ds_store_take_in_hand(NULL);

    /* It would point into this frame. */
    entry->raw_key = (MDB_val){0};

    if (status == MDB_NOTFOUND)
        return ds_key_verify_absent(store, packed, err);
    return ds_store_status(store, status, err);
}

bool ds_entry_get(ds_store *store, char tag, ds_key key, ds_entry *entry, ds_error *err)
{
    return get(store, tag, key, true, entry, err);
}

bool ds_entry_get_unchecked(ds_store *store, char tag, ds_key key, ds_entry *entry, ds_error *err)
{
    return get(store, tag, key, false, entry, err);
}

bool ds_entry_number(const ds_entry *entry, uint64_t *number)
{
    if (!entry->intact || entry->size != sizeof *number)
        return false;

    memcpy(number, entry->bytes, sizeof *number);
    return true;
}

bool ds_entry_put(ds_store *store, char tag, ds_key key, const void *bytes, size_t size, ds_error *err)
{
    char key_bytes[KEY_SIZE];
    MDB_val packed = pack_key(key_bytes, tag, key);
    MDB_val value = {CHECKSUM_SIZE + size, NULL};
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

    if (status == MDB_NOTFOUND)
        return true;
    return ds_store_status(store, status, err);
}

bool ds_entry_delete(ds_store *store, char tag, ds_key key, ds_error *err)
{
    char key_bytes[KEY_SIZE];
    return delete_key(store, pack_key(key_bytes, tag, key), err);
}

bool ds_entry_drop(ds_store *store, const ds_entry *entry, ds_error *err)
{
    /* The entry's key lies in a page that the deletion rearranges. */
    char key_bytes[LONGEST_KEY];
    MDB_val key = {DS_MIN(entry->raw_key.mv_size, sizeof key_bytes), key_bytes};
    memcpy(key_bytes, entry->raw_key.mv_data, key.mv_size);

    return delete_key(store, key, err);
}

static bool starts_with(MDB_val key, MDB_val prefix)
{
    return key.mv_size >= prefix.mv_size && memcmp(key.mv_data, prefix.mv_data, prefix.mv_size) == 0;
}

/* Moves the cursor, and gives MDB_NOTFOUND once it has left the keys that start with `prefix`. */
static int step(const ds_store *store, MDB_cursor *cursor, MDB_cursor_op where, MDB_val prefix,
                ds_entry *entry)
{
    MDB_val key = prefix;
    MDB_val value;

    ds_store_take_in_hand(store);
    int status = mdb_cursor_get(cursor, &key, &value, where);
    if (status == MDB_SUCCESS && !starts_with(key, prefix))
        status = MDB_NOTFOUND;
    if (status == MDB_SUCCESS)
        *entry = unpack(key, value);
    ds_store_take_in_hand(NULL);
    return status;
}

static bool walk(ds_store *store, MDB_cursor *cursor, MDB_val prefix, ds_entry_visitor *visit, void *context,
                 ds_error *err)
{
    for (MDB_cursor_op where = prefix.mv_size ? MDB_SET_RANGE : MDB_FIRST;; where = MDB_NEXT) {
        ds_entry entry;
        int status = step(store, cursor, where, prefix, &entry);
        if (status == MDB_NOTFOUND)
            return true;
        if (status != MDB_SUCCESS)
            return ds_store_status(store, status, err);

        if (!visit(store, &entry, context, err))
            return false;
    }
}

bool ds_entry_scan(ds_store *store, char tag, ds_key key, size_t parts, ds_entry_visitor *visit,
                   void *context, ds_error *err)
{
    char key_bytes[KEY_SIZE];
    MDB_val prefix = pack_key(key_bytes, tag, key);
    prefix.mv_size = tag ? 1 + parts * sizeof(uint64_t) : 0;
    if (tag && !verify_search(store, prefix, false, err))
        return false;

    MDB_cursor *cursor = NULL;
    if (!ds_store_status(store, mdb_cursor_open(store->txn, store->dbi, &cursor), err))
        return false;

    bool ok = walk(store, cursor, prefix, visit, context, err);
    mdb_cursor_close(cursor);
    return ok;
}

bool ds_entry_verify_reachable(ds_store *store, const ds_entry *entry, ds_error *err)
{
    /* The key itself may be what is damaged. */
    if (!entry->intact)
        return true;

    MDB_val key = entry->raw_key;
    MDB_val value;
    ds_store_take_in_hand(store);
    int status = mdb_get(store->txn, store->dbi, &key, &value);
    ds_store_take_in_hand(NULL);

    if (status == MDB_NOTFOUND)
        status = MDB_CORRUPTED;
    return ds_store_status(store, status, err);
}

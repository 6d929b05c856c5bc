/* Transactions, the growth of the map, and the store's counters. */
#include "store/environment.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LEAST_HEADROOM = 1 << 20, MOST_REREADS = 1000 };

static size_t map_size(const ds_store *store)
{
    MDB_envinfo info;
    mdb_env_info(store->env, &info);
    return info.me_mapsize;
}

/* To the file's size, or to `least`. No transaction may be running. */
static bool resize_map(ds_store *store, size_t least, ds_error *err)
{
    struct stat status;
    if (fstat(store->data, &status))
        return ds_store_status(store, errno, err);
    size_t size = DS_MAX(least - least % (1 << 16), (size_t)status.st_size);
    if (ds_store_status(store, mdb_env_set_mapsize(store->env, size), err))
        return true;
    /* The old map is gone too, so nothing more can be done with this environment. */
    ds_store_unmap(store);
    return false;
}

static int try_to_begin(ds_store *store, bool write)
{
    if (write)
        return mdb_txn_begin(store->env, NULL, 0, &store->txn);
    int status = store->reader ? mdb_txn_renew(store->reader)
                               : mdb_txn_begin(store->env, NULL, MDB_RDONLY, &store->reader);
    store->txn = status ? NULL : store->reader;
    return status;
}

static void abandon(ds_store *store)
{
    (store->writing ? mdb_txn_abort : mdb_txn_reset)(store->txn);
    store->txn = NULL;
    store->writing = false;
}

/* A process that a signal ended, as in `dimscope list images | head`, keeps its slot and its pages. */
static bool free_dead_readers(const ds_store *store)
{
    int count = 0;
    mdb_reader_check(store->env, &count);
    return count > 0;
}

static bool begin(ds_store *store, bool write, ds_error *err)
{
    if (!store->env)
        return ds_store_status(store, ENOMEM, err);
    int status = 0;
    while ((status = try_to_begin(store, write)) == MDB_MAP_RESIZED ||
           (status == MDB_READERS_FULL && free_dead_readers(store)))
        if (status == MDB_MAP_RESIZED && !resize_map(store, 0, err))
            return false;
    if (!ds_store_status(store, status, err))
        return false;
    store->writing = write;
    store->changed = store->map_full = false;
    if (ds_store_status(store, mdb_dbi_open(store->txn, NULL, 0, &store->dbi), err))
        return true;
    abandon(store);
    return false;
}

/* Without a reader's slot, a writer may have reused the pages that were being read. */
static bool was_overtaken(const ds_store *store)
{
    if (!store->read_only)
        return false;
    MDB_envinfo info;
    mdb_env_info(store->env, &info);
    return info.me_last_txnid > mdb_txn_id(store->txn) + 1;
}

bool ds_store_read(ds_store *store, ds_transaction *body, void *context, ds_error *err)
{
    if (store->txn)
        return body(store, context, err);
    for (int attempt = 0; attempt < MOST_REREADS; attempt++) {
        if (!begin(store, false, err))
            return false;
        bool ok = body(store, context, err), overtaken = was_overtaken(store);
        abandon(store);
        if (!overtaken)
            return ok;
    }
    return ds_fail(err, "%s changes faster than it can be read; try again later", store->path);
}

bool ds_counter_get(ds_store *store, uint64_t which, uint64_t *value, ds_error *err)
{
    ds_entry entry;
    *value = 0;
    if (!ds_entry_get(store, DS_COUNTER_TAG, DS_KEY(which), &entry, err))
        return false;
    if (entry.bytes && (!entry.intact || entry.size != sizeof *value))
        return ds_store_damaged(store, "a counter fails its checksum", err);
    if (entry.bytes)
        memcpy(value, entry.bytes, sizeof *value);
    return true;
}

static bool raise_counter(ds_store *store, uint64_t which, uint64_t *value, ds_error *err)
{
    if (!ds_counter_get(store, which, value, err))
        return false;
    ++*value;
    return ds_entry_put(store, DS_COUNTER_TAG, DS_KEY(which), value, sizeof *value, err);
}

/* LMDB may count pages that it never wrote. With the file kept as long as the map, a shorter file is
 * certainly cut off. The tail is a hole, and takes no space. */
static bool cover_map(ds_store *store, ds_error *err)
{
    struct stat status;
    off_t size = (off_t)map_size(store);
    return (!fstat(store->data, &status) && (status.st_size >= size || !ftruncate(store->data, size))) ||
           ds_store_status(store, errno, err);
}

static bool write_once(ds_store *store, ds_transaction *body, void *context, ds_error *err)
{
    uint64_t generation = 0;
    if (!begin(store, true, err))
        return false;
    free_dead_readers(store);
    if (!body(store, context, err) || !cover_map(store, err) ||
        (store->changed && !raise_counter(store, DS_GENERATION_COUNTER, &generation, err))) {
        abandon(store);
        return false;
    }
    ds_store_take_in_hand(store);
    int status = mdb_txn_commit(store->txn);
    ds_store_take_in_hand(NULL);
    store->txn = NULL;
    store->writing = false;
    return ds_store_status(store, status, err);
}

bool ds_store_write(ds_store *store, ds_transaction *body, void *context, ds_error *err)
{
    if (store->writing)
        return body(store, context, err);
    if (store->txn || store->access == DS_READ)
        return ds_fail(err, "%s is open for reading only", store->path);
    for (size_t more = LEAST_HEADROOM; !write_once(store, body, context, err); more *= 2)
        if (!store->map_full || !store->env ||
            !resize_map(store, map_size(store) + DS_MAX(more, map_size(store) / 8), err))
            return false;
    return true;
}

static bool next_id(ds_store *store, void *id, ds_error *err)
{
    return raise_counter(store, DS_ID_COUNTER, id, err);
}

bool ds_store_new_id(ds_store *store, uint64_t *id, ds_error *err)
{
    return ds_store_write(store, next_id, id, err);
}

static bool get_generation(ds_store *store, void *generation, ds_error *err)
{
    return ds_counter_get(store, DS_GENERATION_COUNTER, generation, err);
}

bool ds_store_generation(ds_store *store, uint64_t *generation, ds_error *err)
{
    return ds_store_read(store, get_generation, generation, err);
}

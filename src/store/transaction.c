/* Transactions, the growth of the map, and the store's counters. */
#include "store/environment.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { LEAST_HEADROOM = 1 << 20, GROWTH_DIVISOR = 8, MOST_REREADS = 1000 };

static size_t map_size(const ds_store *store)
{
    MDB_envinfo info;
    mdb_env_info(store->env, &info);
    return info.me_mapsize;
}

/* To the file's size, or to `least`. No transaction may be running. */
static bool resize_map(ds_store *store, size_t least, ds_error *err)
{
    struct stat data;
    if (fstat(store->data, &data) != 0)
        return ds_store_status(store, errno, err);

    size_t size = DS_MAX(least - least % DS_MAP_STEP, (size_t)data.st_size);
    int status = mdb_env_set_mapsize(store->env, size);

    /* After a failure the old map is gone too, so nothing more can be done with this environment. */
    if (status != MDB_SUCCESS)
        ds_store_unmap(store);
    return ds_store_status(store, status, err);
}

/* Gives LMDB's status. */
static int try_to_begin(ds_store *store, bool write)
{
    if (write)
        return mdb_txn_begin(store->env, NULL, 0, &store->txn);

    int status = MDB_SUCCESS;
    if (store->reader)
        status = mdb_txn_renew(store->reader);
    else
        status = mdb_txn_begin(store->env, NULL, MDB_RDONLY, &store->reader);

    if (status == MDB_SUCCESS)
        store->txn = store->reader;
    return status;
}

static void abandon(ds_store *store)
{
    if (store->writing)
        mdb_txn_abort(store->txn);
    else
        mdb_txn_reset(store->txn);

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

static bool begin_with_retries(ds_store *store, bool write, ds_error *err)
{
    for (;;) {
        int status = try_to_begin(store, write);
        if (status == MDB_READERS_FULL && free_dead_readers(store))
            continue;
        if (status != MDB_MAP_RESIZED)
            return ds_store_status(store, status, err);

        if (!resize_map(store, 0, err))
            return false;
    }
}

static bool begin(ds_store *store, bool write, ds_error *err)
{
    if (!store->env && store->gave_up) {
        ds_error_set(err, DS_CANCELLED, "cancelled");
        return false;
    }
    if (!store->env)
        return ds_store_status(store, ENOMEM, err);
    if (!begin_with_retries(store, write, err))
        return false;

    store->writing = write;
    store->records_changed = false;
    store->generation_due = false;
    store->map_full = false;

    int status = mdb_dbi_open(store->txn, NULL, 0, &store->dbi);
    if (status != MDB_SUCCESS)
        abandon(store);
    return ds_store_status(store, status, err);
}

/* Without a reader's slot, a writer may have reused the pages that were being read. */
static bool was_overtaken(const ds_store *store)
{
    if (!store->lockless)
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

        bool ok = body(store, context, err);
        bool overtaken = was_overtaken(store);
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

    if (entry.bytes && !ds_entry_number(&entry, value))
        return ds_store_damaged(store, "a counter fails its checksum", err);
    return true;
}

static bool raise_counter(ds_store *store, uint64_t which, uint64_t *value, ds_error *err)
{
    if (!ds_counter_get(store, which, value, err))
        return false;

    *value += 1;
    return ds_entry_put(store, DS_COUNTER_TAG, DS_KEY(which), value, sizeof *value, err);
}

/* LMDB may count pages that it never wrote. With the file kept as long as the map, a shorter file is
 * certainly cut off. The tail is a hole, and takes no space. */
static bool cover_map(ds_store *store, ds_error *err)
{
    struct stat data;
    if (fstat(store->data, &data) != 0)
        return ds_store_status(store, errno, err);

    off_t size = (off_t)map_size(store);
    if (data.st_size < size && ftruncate(store->data, size) != 0)
        return ds_store_status(store, errno, err);
    return true;
}

static bool prepare_commit(ds_store *store, ds_error *err)
{
    if (!cover_map(store, err))
        return false;
    if (store->records_changed && !ds_format_bring_up_to_date(store, err))
        return false;
    if (!store->generation_due)
        return true;

    uint64_t generation = 0;
    return raise_counter(store, DS_GENERATION_COUNTER, &generation, err);
}

static bool write_once(ds_store *store, ds_transaction *body, void *context, ds_error *err)
{
    if (!begin(store, true, err))
        return false;
    free_dead_readers(store);

    if (!body(store, context, err) || !prepare_commit(store, err)) {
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

static bool write_and_grow(ds_store *store, ds_transaction *body, void *context, ds_error *err)
{
    for (size_t headroom = LEAST_HEADROOM;; headroom *= 2) {
        if (write_once(store, body, context, err))
            return true;
        if (!store->map_full || !store->env)
            return false;

        size_t size = map_size(store);
        if (!resize_map(store, size + DS_MAX(headroom, size / GROWTH_DIVISOR), err))
            return false;
    }
}

bool ds_store_write(ds_store *store, ds_transaction *body, void *context, ds_error *err)
{
    if (store->writing)
        return body(store, context, err);
    if (store->txn || store->access == DS_READ)
        return ds_fail(err, "%s is open for reading only", store->path);

    /* LMDB's own wait for the writer before us is silent, and no signal ends it. */
    if (!ds_store_wait_for_turn(store, DS_WRITING_TURN, "writing to", err))
        return false;

    bool ok = ds_store_wait_for_foreign_writer(store, err);
    if (ok)
        ok = write_and_grow(store, body, context, err);
    ds_store_end_turn(store, DS_WRITING_TURN);
    return ok;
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

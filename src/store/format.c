/* The number of a store's format. An older store is read as it is, and gets the present number with its first
 * changed record, so that an older release refuses it rather than drop what it does not know. */
#include "store/environment.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"

#define FORMAT_PREFIX "dimscope "

enum { LONGEST_STAMP = 32 };

static MDB_val format_key(void)
{
    return (MDB_val){strlen(DS_FORMAT_KEY), DS_FORMAT_KEY};
}

/* Gives LMDB's status. */
static int read_stamp(const ds_store *store, char text[LONGEST_STAMP])
{
    MDB_val key = format_key();
    MDB_val value;

    ds_store_take_in_hand(store);
    int status = mdb_get(store->txn, store->dbi, &key, &value);
    if (status == MDB_SUCCESS && value.mv_size < LONGEST_STAMP)
        memcpy(text, value.mv_data, value.mv_size);
    ds_store_take_in_hand(NULL);
    return status;
}

static bool write_stamp(ds_store *store, ds_error *err)
{
    char text[LONGEST_STAMP];
    int length = snprintf(text, sizeof text, FORMAT_PREFIX "%d", DS_STORE_FORMAT);
    MDB_val key = format_key();
    MDB_val value = {(size_t)length, text};

    ds_store_take_in_hand(store);
    int status = mdb_put(store->txn, store->dbi, &key, &value, 0);
    ds_store_take_in_hand(NULL);

    store->format = DS_STORE_FORMAT;
    return ds_store_status(store, status, err);
}

static bool was_never_written(const ds_store *store)
{
    size_t first_transaction = store->writing ? 1 : 0;
    return mdb_txn_id(store->txn) == first_transaction;
}

bool ds_format_verify(ds_store *store, ds_error *err)
{
    char text[LONGEST_STAMP] = "";
    int status = read_stamp(store, text);

    if (status == MDB_NOTFOUND && was_never_written(store)) {
        if (!store->writing)
            return ds_store_fail_absent(store, err);
        return write_stamp(store, err);
    }
    if (status == MDB_NOTFOUND && !ds_key_verify_absent(store, format_key(), err))
        return false;
    if (status != MDB_NOTFOUND && !ds_store_status(store, status, err))
        return false;

    uint64_t format = 0;
    if (!ds_text_starts(text, FORMAT_PREFIX) || !ds_parse_count(text + strlen(FORMAT_PREFIX), &format) ||
        !format)
        return ds_fail(err, "%s is an LMDB database, but not a dimscope store", store->path);
    if (format > DS_STORE_FORMAT)
        return ds_fail(err, "%s has store format %llu, and dimscope %s reads format %d; use a newer dimscope",
                       store->path, (unsigned long long)format, PACKAGE_VERSION, DS_STORE_FORMAT);

    store->format = (int)format;
    return true;
}

bool ds_format_bring_up_to_date(ds_store *store, ds_error *err)
{
    /* Another release may have stamped it since it was opened. */
    if (!ds_format_verify(store, err))
        return false;
    if (store->format == DS_STORE_FORMAT)
        return true;
    return write_stamp(store, err);
}

int ds_store_format(const ds_store *store)
{
    return store->format;
}

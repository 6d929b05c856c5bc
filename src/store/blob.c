/* A blob is a count of its users and a run of chunks. With no users, it is not yet published. */
#include "store/environment.h"

#include <fcntl.h>
#include <string.h>

#include "base/hash.h"
#include "base/small.h"

/* What one transaction writes. */
enum { BATCH_SIZE = 128 * DS_CHUNK_SIZE };

struct ds_blob_writer {
    ds_arena arena; /* holds this struct */
    ds_store *store;
    ds_blob blob; /* as far as it is written */
    ds_buffer waiting;
};

/* `before` is left alone, since the transaction may be run again. */
typedef struct {
    const ds_blob *before;
    const char *bytes;
    size_t size;
    ds_blob after;
} batch;

static bool put_users(ds_store *store, uint64_t id, uint64_t users, ds_error *err)
{
    return ds_entry_put(store, DS_BLOB_TAG, DS_KEY(id), &users, sizeof users, err);
}

static bool start_blob(ds_store *store, ds_blob *blob, ds_error *err)
{
    if (!ds_store_new_id(store, &blob->id, err))
        return false;
    return put_users(store, blob->id, 0, err);
}

static bool put_batch(ds_store *store, void *context, ds_error *err)
{
    batch *work = context;
    ds_blob *blob = &work->after;
    *blob = *work->before;
    if (!blob->id && !start_blob(store, blob, err))
        return false;

    for (size_t at = 0; at < work->size; at += DS_CHUNK_SIZE) {
        const char *chunk = work->bytes + at;
        size_t size = DS_MIN(work->size - at, (size_t)DS_CHUNK_SIZE);
        if (!ds_entry_put(store, DS_CHUNK_TAG, DS_KEY(blob->id, blob->size / DS_CHUNK_SIZE), chunk, size,
                          err))
            return false;

        blob->hash = ds_hash_bytes(blob->hash, chunk, size);
        blob->size += size;
    }
    return true;
}

/* The blob's size so far is a whole number of chunks. Even with no bytes, it gets an id. */
static bool extend(ds_store *store, ds_blob *blob, const char *bytes, size_t size, ds_error *err)
{
    size_t at = 0;
    do {
        batch work = {.before = blob, .bytes = bytes + at, .size = DS_MIN(size - at, (size_t)BATCH_SIZE)};
        if (!ds_store_write(store, put_batch, &work, err))
            return false;

        *blob = work.after;
        at += work.size;
    } while (at < size);
    return true;
}

ds_blob_writer *ds_blob_begin(ds_store *store, ds_error *err)
{
    if (!ds_check_reserve(err))
        return NULL;

    ds_arena arena = {0};
    ds_blob_writer *writer = ds_one(&arena, ds_blob_writer);
    writer->arena = arena;
    writer->store = store;
    return writer;
}

static bool flush(ds_blob_writer *writer, ds_error *err)
{
    ds_buffer *waiting = &writer->waiting;
    bool ok = extend(writer->store, &writer->blob, ds_buffer_string(waiting), waiting->size, err);
    ds_buffer_clear(waiting);
    return ok;
}

bool ds_blob_append(ds_blob_writer *writer, const void *bytes, size_t size, ds_error *err)
{
    ds_buffer *waiting = &writer->waiting;
    size_t at = 0;

    while (at < size) {
        size_t taken = DS_MIN(size - at, BATCH_SIZE - waiting->size);
        ds_buffer_add(waiting, (const char *)bytes + at, taken);
        if (!ds_buffer_check(waiting, err))
            return false;
        at += taken;

        if (waiting->size == BATCH_SIZE && !flush(writer, err))
            return false;
    }
    return true;
}

bool ds_blob_append_from(ds_blob_writer *writer, ds_store *store, const ds_blob *blob, uint64_t offset,
                         uint64_t size, ds_error *err)
{
    size_t room = (size_t)DS_MIN(size, (uint64_t)BATCH_SIZE);
    ds_arena scratch = {0};
    char *piece = ds_new(&scratch, char, room, err);

    bool ok = piece != NULL;
    for (uint64_t done = 0; ok && done < size; done += room) {
        size_t length = (size_t)DS_MIN(size - done, (uint64_t)room);
        ok = ds_blob_read(store, blob, offset + done, length, piece, err);
        if (ok)
            ok = ds_blob_append(writer, piece, length, err);
    }

    ds_arena_free(&scratch);
    return ok;
}

bool ds_blob_end(ds_blob_writer *writer, bool ok, ds_blob *blob, ds_error *err)
{
    if (!writer)
        return false;

    if (ok)
        ok = flush(writer, err);
    if (ok)
        *blob = writer->blob;

    ds_buffer_free(&writer->waiting);
    ds_arena_free(&writer->arena);
    return ok;
}

bool ds_blob_write(ds_store *store, const void *bytes, size_t size, ds_blob *blob, ds_error *err)
{
    *blob = (ds_blob){0};
    return extend(store, blob, size ? bytes : "", size, err);
}

uint64_t ds_blob_hash_of(const void *bytes, size_t size)
{
    uint64_t hash = 0;
    for (size_t at = 0; at < size; at += DS_CHUNK_SIZE)
        hash = ds_hash_bytes(hash, (const char *)bytes + at, DS_MIN(size - at, (size_t)DS_CHUNK_SIZE));
    return hash;
}

static bool fail_gone(const ds_store *store, ds_error *err)
{
    return ds_fail(err, "another command changed %s meanwhile; run this one again", store->path);
}

/* A chunk that cannot be read is damage only while its blob exists. */
static bool fail_unreadable(ds_store *store, uint64_t id, ds_error *err)
{
    ds_entry users;
    if (!ds_entry_get(store, DS_BLOB_TAG, DS_KEY(id), &users, err))
        return false;
    if (!users.bytes)
        return fail_gone(store, err);
    return ds_store_damaged(store, "an array fails its checksum", err);
}

typedef struct {
    uint64_t id;
    uint64_t offset;
    size_t size;
    char *out;
} range;

static bool read_range(ds_store *store, void *context, ds_error *err)
{
    const range *wanted = context;
    size_t at = 0;

    while (at < wanted->size) {
        uint64_t offset = wanted->offset + at;
        size_t within = offset % DS_CHUNK_SIZE;
        size_t size = DS_MIN(wanted->size - at, DS_CHUNK_SIZE - within);

        ds_entry chunk;
        if (!ds_entry_get(store, DS_CHUNK_TAG, DS_KEY(wanted->id, offset / DS_CHUNK_SIZE), &chunk, err))
            return false;
        if (!chunk.intact || chunk.size < within + size)
            return fail_unreadable(store, wanted->id, err);

        memcpy(wanted->out + at, chunk.bytes + within, size);
        at += size;
    }
    return true;
}

bool ds_blob_read(ds_store *store, const ds_blob *blob, uint64_t offset, size_t size, void *out,
                  ds_error *err)
{
    if (offset > blob->size || size > blob->size - offset)
        return ds_store_damaged(store, "an array is shorter than its record says", err);

    range wanted = {.id = blob->id, .offset = offset, .size = size, .out = out};
    return ds_store_read(store, read_range, &wanted, err);
}

typedef struct {
    uint64_t id, hash;
    size_t first, stride; /* in bytes */
    size_t count;
    float *out;
} column_request;

static bool read_column(ds_store *store, void *context, ds_error *err)
{
    const column_request wanted = *(column_request *)context;

    for (size_t done = 0; done < wanted.count;) {
        uint64_t offset = wanted.first + done * wanted.stride;
        size_t within = offset % DS_CHUNK_SIZE;
        size_t count = DS_MIN(wanted.count - done, (DS_CHUNK_SIZE - within - 1) / wanted.stride + 1);

        ds_entry chunk;
        if (!ds_entry_get_unchecked(store, DS_CHUNK_TAG, DS_KEY(wanted.id, offset / DS_CHUNK_SIZE), &chunk,
                                    err))
            return false;
        if (chunk.size < within + (count - 1) * wanted.stride + sizeof(float))
            return fail_unreadable(store, wanted.id, err);

        ds_store_take_in_hand(store);
        for (size_t i = 0; i < count; i++)
            memcpy(&wanted.out[done + i], chunk.bytes + within + i * wanted.stride, sizeof(float));
        ds_store_take_in_hand(NULL);
        done += count;
    }

    if (ds_hash_bytes(0, wanted.out, wanted.count * sizeof(float)) != wanted.hash)
        return fail_unreadable(store, wanted.id, err);
    return true;
}

bool ds_blob_read_column(ds_store *store, const ds_blob *blob, size_t rows, size_t width, size_t column,
                         uint64_t hash, float *out, ds_error *err)
{
    column_request wanted = {blob->id, hash, column * sizeof *out, width * sizeof *out, rows, out};
    return ds_store_read(store, read_column, &wanted, err);
}

static bool delete_chunk(ds_store *store, const ds_entry *entry, void *context, ds_error *err)
{
    (void)context;
    return ds_entry_delete(store, DS_CHUNK_TAG, entry->key, err);
}

bool ds_blob_set_users(ds_store *store, uint64_t id, uint64_t users, ds_error *err)
{
    if (users > 0)
        return put_users(store, id, users, err);

    if (!ds_entry_scan(store, DS_CHUNK_TAG, DS_KEY(id), 1, delete_chunk, NULL, err))
        return false;
    return ds_entry_delete(store, DS_BLOB_TAG, DS_KEY(id), err);
}

bool ds_blob_retain(ds_store *store, uint64_t id, ds_error *err)
{
    ds_entry entry;
    if (!ds_entry_get(store, DS_BLOB_TAG, DS_KEY(id), &entry, err))
        return false;
    if (!entry.bytes)
        return fail_gone(store, err);

    uint64_t users = 0;
    if (!ds_entry_number(&entry, &users))
        return ds_store_damaged(store, "a count fails its checksum", err);
    return put_users(store, id, users + 1, err);
}

bool ds_blob_release(ds_store *store, uint64_t id, ds_error *err)
{
    ds_entry entry;
    if (!ds_entry_get(store, DS_BLOB_TAG, DS_KEY(id), &entry, err))
        return false;

    /* With a damaged count the blob stays, until a repair counts its users again. */
    uint64_t users = 0;
    if (!ds_entry_number(&entry, &users) || users == 0)
        return true;
    return ds_blob_set_users(store, id, users - 1, err);
}

/* Only looks, unless the transaction writes. */
static bool sweep_one(ds_store *store, const ds_entry *entry, void *found, ds_error *err)
{
    uint64_t users = 0;
    if (!ds_entry_number(entry, &users) || users > 0)
        return true;

    *(bool *)found = true;
    if (!store->writing)
        return true;
    return ds_blob_set_users(store, entry->key.part[0], 0, err);
}

static bool sweep_all(ds_store *store, void *found, ds_error *err)
{
    return ds_entry_scan(store, DS_BLOB_TAG, DS_KEY(0), 0, sweep_one, found, err);
}

bool ds_blobs_sweep(ds_store *store, ds_error *err)
{
    bool found = false;
    if (!ds_store_read(store, sweep_all, &found, err))
        return false;
    if (!found)
        return true;

    bool is_only_writer = ds_lock(store->locks, F_WRLCK, DS_WRITERS_BYTE, false);
    if (!is_only_writer)
        return true;

    bool ok = ds_store_write(store, sweep_all, &found, err);
    ds_lock(store->locks, F_RDLCK, DS_WRITERS_BYTE, false);
    return ok;
}
